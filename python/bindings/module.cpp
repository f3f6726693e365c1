#include "cpu/device.h"
#include "cuda/cuda_backend.h"
#include "host/runtime/device.h"
#include "python/bindings/bindings.h"

namespace glintkit::detail::bindings {
namespace {

using py::arg;

py::list list_gpus() {
  py::list gpus;
  for (const cuda::Gpu& gpu : cuda::availability().gpus) {
    gpus.append(py::dict(arg("name") = gpu.name, arg("memory_bytes") = gpu.memory_bytes,
                         arg("problem") = gpu.problem));
  }
  return gpus;
}

py::dict describe_machine() {
  return py::dict(arg("threads") = thread_count(), arg("simd") = cpu::instruction_set(),
                  arg("simd_supported") = cpu::instruction_sets(),
                  arg("built_with_cuda") = cuda::is_built, arg("gpus") = list_gpus(),
                  arg("cuda_problem") = cuda_problem());
}

/// The GPU that a long job would run on, or -1 for the CPU.
int choose_gpu(const std::string& device) { return choose_memory(Device::named(device), 1e9); }

py::dict time_memory(const std::string& device, std::int64_t bytes) {
  const Backend::MemoryTimes times =
      without_gil([&] { return choose_backend(Device::named(device), 1e9)->time_memory(bytes); });
  return py::dict(arg("fill") = times.fill, arg("copy") = times.copy,
                  arg("to_host") = times.to_host, arg("from_host") = times.from_host);
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.attr("version") = GLINTKIT_VERSION;
  py::register_exception<OutOfMemory>(module, "OutOfMemory", PyExc_MemoryError);
  bind_arrays(module);
  bind_lobes(module);
  bind_lut(module);
  bind_materials(module);
  bind_scene(module);
  bind_shaders(module);
  bind_capture(module);
  bind_fit(module);
  module.def("describe_machine", describe_machine);
  module.def("set_thread_count", set_thread_count);
  module.def("list_gpus", list_gpus);
  module.def("choose_gpu", choose_gpu);
  module.def("time_memory", time_memory);
  module.def("synchronize", cuda::synchronize, py::call_guard<py::gil_scoped_release>());
}

}  // namespace glintkit::detail::bindings
