// Which GPUs there are, whether they work, and which one a thread uses.
#include <cuda.h>
#include <dlfcn.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <set>

#include "backend/support/errors.h"
#include "cuda/architectures.h"
#include "cuda/runtime.cuh"

#ifndef GLINTKIT_HAS_PTX
#define GLINTKIT_HAS_PTX true
#endif

namespace glintkit::detail::cuda {
namespace {

/// The driver is not linked, so that the library also loads on a machine without one.
template <class Function>
Function* from_driver(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

/// The context that every CUDA runtime in the process uses on that GPU.
CUcontext primary_context(int gpu) {
  static const auto retain =
      from_driver<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  static std::mutex mutex;
  static std::map<int, CUcontext> contexts;
  const std::scoped_lock lock(mutex);
  CUcontext& context = contexts[gpu];
  if (context == nullptr) {
    check(static_cast<cudaError_t>(retain(&context, gpu)));  // the two APIs share their codes
  }
  return context;
}

__global__ void trial_kernel(int* word) { *word = 1; }

Availability list_gpus() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    return {{}, driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status)};
  }
  Availability found;
  for (int gpu = 0; gpu < count; ++gpu) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, gpu));
    // Asking the runtime whether it has code would open a context on every GPU.
    const int own = properties.major * 100 + properties.minor * 10;
    found.gpus.push_back(
        {properties.name, static_cast<std::int64_t>(properties.totalGlobalMem),
         properties.memoryPoolsSupported == 0
             ? text("the driver has no memory pools for the ", properties.name)
             : missing_code(properties.name, own, {__CUDA_ARCH_LIST__}, GLINTKIT_HAS_PTX)});
  }
  found.problem = count == 0 ? "no GPU was found" : "";
  return found;
}

}  // namespace

const Availability& availability() {
  static const pid_t starter = getpid();
  static const Availability found = list_gpus();
  static const Availability forked{
      {}, "CUDA cannot be used after a fork; start workers with the 'spawn' method"};
  return getpid() == starter || found.gpus.empty() ? found : forked;
}

std::string try_kernel(int gpu) {
  static std::mutex mutex;
  static std::set<int> working;
  const std::scoped_lock lock(mutex);
  if (working.contains(gpu)) {
    return {};
  }
  try {
    const CurrentGpu current(gpu);
    const OutsideCapture outside;
    const OwnStream stream = own_stream();
    launch(trial_kernel, 1, 1, stream.get(), Buffer<int>(1, stream.get()).data());
    wait_for(stream.get());
  } catch (const std::runtime_error& error) {
    return text("the ", availability().gpus[gpu].name, " cannot run a kernel: ", error.what());
  }
  working.insert(gpu);
  return {};
}

CurrentGpu::CurrentGpu(int gpu) {
  static const auto push = from_driver<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
  check(static_cast<cudaError_t>(push(primary_context(gpu))));
}

CurrentGpu::~CurrentGpu() {
  static const auto pop = from_driver<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
  CUcontext popped = nullptr;
  pop(&popped);
}

}  // namespace glintkit::detail::cuda
