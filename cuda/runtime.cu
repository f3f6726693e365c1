#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "backend/support/errors.h"
#include "cuda/runtime.cuh"

namespace glintkit::detail::cuda {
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

}  // namespace

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // or the next launch would report it again
    throw std::runtime_error(text("CUDA failed: ", cudaGetErrorString(status)));
  }
}

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  check(cudaStreamIsCapturing(stream, &status));
  return status != cudaStreamCaptureStatusNone;
}

void refuse_capture(cudaStream_t stream, const char* what) {
  require(!is_capturing(stream), "this call cannot be captured in a CUDA graph, because it ", what);
}

void wait_for(cudaStream_t stream) {
  refuse_capture(stream, "waits for the GPU");
  check(cudaStreamSynchronize(stream));
}

OwnStream own_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

void* allocate_bytes(std::int64_t bytes, cudaStream_t stream) {
  void* memory = nullptr;
  check_allocation(
      cudaMallocFromPoolAsync(&memory, std::max<std::int64_t>(bytes, 1), current_pool(), stream),
      bytes);
  return memory;
}

std::shared_ptr<void> allocate_shared(int gpu, std::int64_t bytes, const void* contents) {
  const CurrentGpu current(gpu);
  const OutsideCapture outside;
  // Not from the pool: large results there would push scratch memory out after every call.
  void* pointer = nullptr;
  check_allocation(cudaMalloc(&pointer, std::max<std::int64_t>(bytes, 1)), bytes);
  std::shared_ptr<void> memory(pointer, [gpu, owner = getpid()](void* held) {
    // A forked child has no CUDA, and at exit the driver may have gone. Neither has anything to
    // free.
    try {
      if (getpid() == owner) {
        const CurrentGpu current(gpu);
        const OutsideCapture outside;
        cudaFree(held);
      }
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
    }
  });
  if (contents != nullptr) {
    const OwnStream stream = own_stream();
    check(cudaMemcpyAsync(pointer, contents, bytes, cudaMemcpyHostToDevice, stream.get()));
    wait_for(stream.get());
  }
  return memory;
}

void synchronize(int gpu, std::uintptr_t stream) {
  const CurrentGpu current(gpu);
  wait_for(reinterpret_cast<cudaStream_t>(stream));
}

}  // namespace glintkit::detail::cuda
