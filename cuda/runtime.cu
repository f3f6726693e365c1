#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "backend/errors.h"
#include "cuda/architectures.h"
#include "cuda/cuda_backend.h"
#include "cuda/runtime.cuh"

#ifndef GLINTKIT_HAS_PTX
#define GLINTKIT_HAS_PTX true
#endif

namespace glintkit::cuda {
namespace {

/// Scratch memory up to this size stays with glintkit between calls, since mapping it is slow.
constexpr std::uint64_t kept_bytes = std::uint64_t{5} << 29U;

void check_allocation(cudaError_t status, std::int64_t bytes) {
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw OutOfMemory(text("the GPU has no room for ", bytes / 0x1p30, " GiB more"));
  }
  check(status);
}

cudaMemPool_t current_pool() {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  int gpu = 0;
  check(cudaGetDevice(&gpu));
  const std::scoped_lock lock(mutex);
  cudaMemPool_t& pool = pools[gpu];
  if (pool == nullptr) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, gpu};
    check(cudaMemPoolCreate(&pool, &properties));
    std::uint64_t threshold = kept_bytes;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
  }
  return pool;
}

Availability probe() {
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
         missing_code(properties.name, own, {__CUDA_ARCH_LIST__}, GLINTKIT_HAS_PTX)});
  }
  if (std::ranges::none_of(found.gpus, [](const Gpu& gpu) { return gpu.problem.empty(); })) {
    found.problem = count == 0 ? "no GPU was found" : found.gpus.front().problem;
  }
  return found;
}

}  // namespace

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // or the next launch would report it again
    throw std::runtime_error(text("CUDA failed: ", cudaGetErrorString(status)));
  }
}

CurrentGpu::CurrentGpu(int gpu) : gpu_(gpu) {
  check(cudaGetDevice(&previous_));
  check(cudaSetDevice(gpu));
}

CurrentGpu::~CurrentGpu() {
  if (previous_ != gpu_) {
    cudaSetDevice(previous_);
  }
}

void* allocate_bytes(std::int64_t bytes, cudaStream_t stream) {
  void* memory = nullptr;
  check_allocation(
      cudaMallocFromPoolAsync(&memory, std::max<std::int64_t>(bytes, 1), current_pool(), stream),
      bytes);
  return memory;
}

bool is_built() { return true; }

const Availability& availability() {
  static const pid_t starter = getpid();
  static const Availability found = probe();
  static const Availability forked{
      {}, "CUDA cannot be used after a fork; start workers with the 'spawn' method"};
  return getpid() == starter || found.gpus.empty() ? found : forked;
}

std::shared_ptr<void> allocate_shared(int gpu, std::int64_t bytes, const void* contents) {
  const CurrentGpu current(gpu);
  // Not from the pool: large results there would push scratch memory out after every call.
  void* pointer = nullptr;
  check_allocation(cudaMalloc(&pointer, std::max<std::int64_t>(bytes, 1)), bytes);
  std::shared_ptr<void> memory(pointer, cudaFree);
  if (contents != nullptr) {
    check(cudaMemcpy(memory.get(), contents, bytes, cudaMemcpyHostToDevice));
  }
  check(cudaStreamSynchronize(nullptr));
  return memory;
}

void synchronize(int gpu, std::uintptr_t stream) {
  const CurrentGpu current(gpu);
  check(cudaStreamSynchronize(reinterpret_cast<cudaStream_t>(stream)));
}

}  // namespace glintkit::cuda
