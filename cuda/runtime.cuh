// Errors, streams, and stream-ordered memory.
#pragma once

#include <cuda_runtime.h>

#include <memory>

#include "cuda/cuda_backend.h"

namespace glintkit::detail::cuda {

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = 0xFFFFFFFFU;

/// Throws std::runtime_error unless the status is success.
void check(cudaError_t status);

/// Allows this thread the calls that would otherwise spoil a capture into a CUDA graph, for work
/// that is no part of the graph.
class OutsideCapture {
 public:
  OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

bool is_capturing(cudaStream_t stream);

/// Throws if the stream is being captured, since a replay could not repeat `what`.
void refuse_capture(cudaStream_t stream, const char* what);

void wait_for(cudaStream_t stream);

/// A stream that waits for no other.
using OwnStream = std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>;
OwnStream own_stream();

/// From the current GPU's pool, in stream order.
void* allocate_bytes(std::int64_t bytes, cudaStream_t stream);

/// It is released in stream order, so it may go out of scope while kernels still use it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(std::int64_t count, cudaStream_t stream)
      : memory_(static_cast<T*>(allocate_bytes(count * sizeof(T), stream)), Release{stream}) {}
  T* data() const { return memory_.get(); }

 private:
  struct Release {
    cudaStream_t stream;
    void operator()(T* memory) const { cudaFreeAsync(memory, stream); }
  };
  std::unique_ptr<T, Release> memory_;
};

template <class... Parameters>
void launch_sharing(std::size_t shared_bytes, void (*kernel)(Parameters...), dim3 blocks,
                    dim3 threads, cudaStream_t stream,
                    std::type_identity_t<Parameters>... arguments) {
  void* addresses[] = {static_cast<void*>(&arguments)...};
  check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), blocks, threads,
                         static_cast<void**>(addresses), shared_bytes, stream));
}

template <class Kernel, class... Arguments>
void launch(Kernel kernel, dim3 blocks, dim3 threads, cudaStream_t stream,
            const Arguments&... arguments) {
  launch_sharing(0, kernel, blocks, threads, stream, arguments...);
}

/// Two halves as the word that tensor cores and tables hold.
__device__ inline std::uint32_t half_pair(float low, float high) {
  const __half2_raw pair = __floats2half2_rn(low, high);
  return same_bits<std::uint32_t>(pair);
}

inline unsigned blocks_for(std::int64_t items, std::int64_t per_block) {
  return static_cast<unsigned>(ceil_div(items, per_block));
}

__device__ inline std::int64_t thread_index() {
  return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

}  // namespace glintkit::detail::cuda
