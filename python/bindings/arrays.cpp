// Borrows NumPy and DLPack arrays, and lends results through DLPack.
#include "cuda/cuda_backend.h"
#include "host/runtime/device.h"
#include "python/bindings/bindings.h"
#include "python/bindings/dlpack.h"

namespace glintkit::detail::bindings {
namespace {

/// A C-order array on a GPU, for callers whose own library cannot allocate a writable one.
struct DeviceArray {
  Shape shape;
  int item_size;
  int gpu;
  std::shared_ptr<void> memory;
};

/// A CurrentGpu for the length of a `with` block.
struct GpuScope {
  int gpu;
  std::optional<cuda::CurrentGpu> current;
};

int usable(int gpu) { return choose_memory({Device::Kind::cuda, gpu}, 0); }

struct Borrowed {
  ArrayView view;
  std::int64_t item_size;  // 0 if it does not hold floats
};

Borrowed borrow(py::handle object) {
  if (py::isinstance<py::array>(object)) {
    const auto array = py::reinterpret_borrow<py::array>(object);
    Shape strides(array.strides(), array.strides() + array.ndim());
    for (std::int64_t& stride : strides) {
      stride /= array.itemsize();
    }
    return {{static_cast<const float*>(array.data()),
             {array.shape(), array.shape() + array.ndim()},
             std::move(strides)},
            array.dtype().kind() == 'f' && array.dtype().byteorder() == '=' ? array.itemsize() : 0};
  }
  if (py::isinstance<DeviceArray>(object)) {
    const auto& array = object.cast<const DeviceArray&>();
    return {{static_cast<float*>(array.memory.get()), array.shape, packed_strides(array.shape),
             array.gpu},
            array.item_size};
  }
  const void* managed = PyCapsule_GetPointer(object.ptr(), dlpack::capsule_name);
  if (managed == nullptr) {
    throw py::error_already_set();
  }
  const dlpack::Tensor& tensor = static_cast<const dlpack::ManagedTensor*>(managed)->tensor;
  const Shape shape(tensor.shape, tensor.shape + tensor.rank);
  return {{reinterpret_cast<float*>(static_cast<char*>(tensor.data) + tensor.byte_offset), shape,
           tensor.strides == nullptr ? packed_strides(shape)
                                     : Shape(tensor.strides, tensor.strides + tensor.rank),
           tensor.device_id},
          tensor.type_code == dlpack::float_code && tensor.lanes == 1 ? tensor.bits / 8 : 0};
}

py::capsule lend(const DeviceArray& array) {
  struct Loan {
    DeviceArray array;
    dlpack::ManagedTensor managed;
  };
  without_gil([&] { cuda::synchronize(array.gpu, 0); });
  auto* loan = new Loan{array, {}};
  loan->managed = {
      {array.memory.get(), dlpack::cuda_device, array.gpu,
       static_cast<std::int32_t>(array.shape.size()), dlpack::float_code,
       static_cast<std::uint8_t>(8 * array.item_size), 1, loan->array.shape.data(), nullptr, 0},
      loan,
      [](dlpack::ManagedTensor* self) { delete static_cast<Loan*>(self->context); }};
  // A consumer renames the capsule, and then calls the deleter itself.
  return py::capsule{&loan->managed, dlpack::capsule_name, [](PyObject* capsule) {
                       if (PyCapsule_IsValid(capsule, dlpack::capsule_name) != 0) {
                         auto* managed = static_cast<dlpack::ManagedTensor*>(
                             PyCapsule_GetPointer(capsule, dlpack::capsule_name));
                         managed->deleter(managed);
                       }
                     }};
}

DeviceArray allocate(Shape shape, int item_size, int gpu, const void* contents) {
  const std::int64_t bytes = element_count(shape) * item_size;
  gpu = usable(gpu);
  return {std::move(shape), item_size, gpu, cuda::allocate_shared(gpu, bytes, contents)};
}

}  // namespace

ArrayView view_of(py::handle array) {
  Borrowed borrowed = borrow(array);
  require(borrowed.item_size == 4, "an array on a GPU must be float32");
  return std::move(borrowed.view);
}

Output output_of(py::handle array, const Shape& shape) {
  const auto [view, item_size] = borrow(array);
  require(item_size == 4 || item_size == 2, "out must be float32 or float16");
  require(view.shape == shape, "out has shape ", view.shape, ", but the result has ", shape);
  const Shape packed = packed_strides(shape);
  for (std::size_t axis = 0; axis < shape.size() && element_count(shape) > 0; ++axis) {
    require(shape[axis] == 1 || view.strides[axis] == packed[axis], "out must be C-contiguous");
  }
  return {const_cast<float*>(view.data), item_size == 4 ? Precision::float32 : Precision::float16,
          view.memory};
}

void bind_arrays(py::module_& module) {
  py::class_<GpuScope>(module, "CurrentGpu")
      .def(py::init<int>())
      .def("__enter__", [](GpuScope& self) { self.current.emplace(usable(self.gpu)); })
      .def("__exit__", [](GpuScope& self, const py::args&) { self.current.reset(); });
  py::class_<DeviceArray>(module, "DeviceArray")
      .def(py::init([](Shape shape, int item_size, int gpu) {
        return allocate(std::move(shape), item_size, gpu, nullptr);
      }))
      .def_static("copy_of",
                  [](const PackedFloats& array, int gpu) {
                    return allocate({array.shape(), array.shape() + array.ndim()}, 4, gpu,
                                    array.data());
                  })
      .def_property_readonly(
          "shape", [](const DeviceArray& self) { return py::tuple(py::cast(self.shape)); })
      .def("__dlpack__", [](const DeviceArray& self, const py::kwargs&) { return lend(self); })
      .def("__dlpack_device__",
           [](const DeviceArray& self) { return std::pair(dlpack::cuda_device, self.gpu); });
}

}  // namespace glintkit::detail::bindings
