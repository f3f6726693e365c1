// A GPU's primitives, as backend/backend.h lists them.
#pragma once

#include "cuda/runtime.cuh"

namespace glintkit::detail::cuda {

template <class Job>
__global__ void index_kernel(const __grid_constant__ Job job, std::int64_t count) {
  if (const std::int64_t i = thread_index(); i < count) {
    job(i);
  }
}

template <class Job>
__global__ void pixel_kernel(const __grid_constant__ Job job, int width, int height) {
  const int x = blockIdx.y * blockDim.x + threadIdx.x;
  const int y = blockIdx.x * blockDim.y + threadIdx.y;
  if (x < width && y < height) {
    job.template at<float>(x, y);
  }
}

template <class List>
using Launcher =
    std::type_identity_t<std::function<void(const List&, const OutputView&, cudaStream_t)>>;

class Device {
 public:
  template <class T>
  using Buffer = cuda::Buffer<T>;

  static constexpr std::int64_t block_samples = 1 << 28;
  static constexpr std::int64_t parallel_jobs = 1 << 19;

  Device(int gpu, cudaStream_t stream) : current_(gpu), gpu_(gpu), stream_(stream) {}

  int memory() const { return gpu_; }
  cudaStream_t stream() const { return stream_; }
  void wait() const { wait_for(stream_); }

  template <class T>
  Buffer<T> allocate(std::int64_t count) {
    return {count, stream_};
  }
  template <class T>
  void zero(T* memory, std::int64_t count) {
    check(cudaMemsetAsync(memory, 0, count * sizeof(T), stream_));
  }
  template <class T>
  void upload(T* to, const T* from, std::int64_t count) {
    upload_bytes(to, from, count * sizeof(T));
  }
  template <class T>
  void download(T* to, const T* from, std::int64_t count) {
    download_bytes(to, from, count * sizeof(T));
  }
  template <class T>
  Buffer<T> copy_of(const std::vector<T>& items) {
    Buffer<T> copy = allocate<T>(std::ssize(items));
    upload(copy.data(), items.data(), std::ssize(items));
    return copy;
  }
  template <class T>
  void upload_rows(T* to, std::int64_t pitch, const T* from, std::int64_t from_pitch, int width,
                   int height) {
    const std::int64_t span = from_pitch * (height - 1) + width;
    const Buffer<T> rows = allocate<T>(span);
    upload(rows.data(), from, span);
    copy_rows(to, pitch, rows.data(), from_pitch, width, height);
  }
  template <class T>
  void download_rows(T* to, const T* from, std::int64_t pitch, int width, int height) {
    const Buffer<T> packed = allocate<T>(std::int64_t{width} * height);
    copy_rows(packed.data(), width, from, pitch, width, height);
    download(to, packed.data(), std::int64_t{width} * height);
  }

  /// Copies an operand, if it is on the host, with its strides: broadcast axes are not expanded.
  void make_reachable(Operand& operand, const Axes& axes, std::vector<Buffer<float>>& copies);
  template <class List>
  List reachable(List list, std::vector<Buffer<float>>& copies) {
    for (int n = 0; n < list.operand_count; ++n) {
      make_reachable(list.operands[n], list.axes, copies);
    }
    return list;
  }
  const std::uint32_t* reachable(const Table& table) const;

  template <class Job>
  void for_each_index(const Job& job, std::int64_t count) {
    launch(index_kernel<Job>, blocks_for(count, 256), 256, stream_, job, count);
  }
  template <class Job>
  void for_each_pixel(const Job& job, int width, int height, int /*cost*/ = 1) {
    // Rows go on the launch's x axis, the only one that may pass 65,535 blocks.
    launch(pixel_kernel<Job>, {blocks_for(height, 8), blocks_for(width, warp_size)}, {warp_size, 8},
           stream_, job, width, height);
  }

  /// Runs a CUB algorithm, which is called once to size its scratch memory and once to work.
  template <class Algorithm>
  void run_cub(Algorithm algorithm) {
    std::size_t bytes = 0;
    check(algorithm(nullptr, bytes));
    check(algorithm(allocate<char>(static_cast<std::int64_t>(bytes)).data(), bytes));
  }

  /// Calls `kernel(part, target, stream)` with arrays that are all on the GPU. If the output is on
  /// the host, the list goes over the bus in parts.
  template <class List>
  void run_on_gpu(List list, int channels, const OutputView& out, const Launcher<List>& kernel);

 private:
  void upload_bytes(void* to, const void* from, std::int64_t bytes);
  void download_bytes(void* to, const void* from, std::int64_t bytes);

  template <class T>
  void copy_rows(T* to, std::int64_t to_pitch, const T* from, std::int64_t from_pitch, int width,
                 int height) {
    check(cudaMemcpy2DAsync(to, to_pitch * sizeof(T), from, from_pitch * sizeof(T),
                            width * sizeof(T), height, cudaMemcpyDeviceToDevice, stream_));
  }

  CurrentGpu current_;
  int gpu_;
  cudaStream_t stream_;
};

}  // namespace glintkit::detail::cuda
