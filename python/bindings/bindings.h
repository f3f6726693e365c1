#pragma once

#include <glintkit/capture.h>
#include <glintkit/lut.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "backend/support/errors.h"
#include "backend/support/threads.h"

namespace glintkit::detail::bindings {

namespace py = pybind11;

using PackedFloats = py::array_t<float, py::array::c_style | py::array::forcecast>;

/// pybind11 cannot hold a pointer to const.
struct LutHandle {
  Lut lut;
};

// Each takes a NumPy array, a DLPack capsule or a DeviceArray, which the caller keeps alive.
ArrayView view_of(py::handle array);
Output output_of(py::handle array, const Shape& shape);

/// Borrows a NumPy array in C order. None is empty.
template <class T>
std::span<const T> span_of(py::handle given) {
  if (given.is_none()) {
    return {};
  }
  using Array = py::array_t<T, py::array::c_style>;
  if (!py::isinstance<Array>(given)) {
    throw py::type_error("an image must be in C order, and of the type that glintkit gave it");
  }
  const auto array = given.cast<Array>();
  return {array.data(), static_cast<std::size_t>(array.size())};
}

/// From glintkit.capture.rig.Rig.
Rig rig_of(py::handle given);

template <class T>
py::array_t<T> to_numpy(std::vector<T>&& values, const Shape& shape) {
  auto* owned = new std::vector<T>(std::move(values));
  const py::capsule owner(owned, [](void* held) { delete static_cast<std::vector<T>*>(held); });
  return py::array_t<T>(shape, owned->data(), owner);
}

/// Ctrl-C still cancels the work.
template <class Work>
auto without_gil(Work work) {
  const py::gil_scoped_release release;
  const InterruptCheck interrupts([] {
    const py::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) {
      throw py::error_already_set();
    }
  });
  return work();
}

/// For a call that has released the GIL. Running Python code also raises a pending Ctrl-C.
template <class... Arguments>
std::function<void(Arguments...)> with_gil(py::handle callback) {
  return [callback](Arguments... arguments) {
    const py::gil_scoped_acquire acquire;
    callback(arguments...);
  };
}

void bind_arrays(py::module_& module);
void bind_lut(py::module_& module);
void bind_lobes(py::module_& module);
void bind_materials(py::module_& module);
void bind_scene(py::module_& module);
void bind_shaders(py::module_& module);
void bind_capture(py::module_& module);
void bind_fit(py::module_& module);

}  // namespace glintkit::detail::bindings
