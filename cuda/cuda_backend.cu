#include "backend/device_backend.h"
#include "backend/support/timing.h"
#include "cuda/cuda_backend.h"
#include "cuda/device.cuh"
#include "cuda/staging.cuh"

namespace glintkit::detail::cuda {
namespace {

class CudaBackend final : public DeviceBackend<Device> {
 public:
  using DeviceBackend::DeviceBackend;

  void grid(LobeKernels& lobe, Quantity quantity, const GridAxes& axes,
            const OutputView& out) override {
    if (out.memory == host_memory) {
      grid_to_host(lobe, PackedGrid(device(), axes, quantity).grid(), out);
    } else {
      DeviceBackend::grid(lobe, quantity, axes, out);
    }
  }

  MemoryTimes time_memory(std::int64_t bytes) override {
    const auto source = device().allocate<char>(bytes);
    const auto target = device().allocate<char>(bytes);
    char* host = nullptr;
    check(cudaMallocHost(&host, bytes));
    const std::unique_ptr<char, decltype(&cudaFreeHost)> pinned(host, cudaFreeHost);
    const auto time = [&](int repeats, const auto& work) {
      return median_seconds([&] {
               for (int i = 0; i < repeats; ++i) {
                 work();
               }
               device().wait();
             }) /
             repeats;
    };
    const auto copy = [&](void* to, const void* from) {
      return [=, this] {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device().stream()));
      };
    };
    return {time(8, [&] { check(cudaMemsetAsync(source.data(), 1, bytes, device().stream())); }),
            time(8, copy(target.data(), source.data())), time(1, copy(host, source.data())),
            time(1, copy(target.data(), host))};
  }

 private:
  /// The GPU computes one block of UVs while the one before crosses the bus.
  void grid_to_host(LobeKernels& lobe, const Grid& grid, const OutputView& out) {
    const std::int64_t uv_bytes = grid.samples_per_uv() * out.item_size();
    const std::int64_t block = std::clamp<std::int64_t>((1 << 29) / uv_bytes, 1, grid.uv_count);
    const auto size_from = [&](std::int64_t first) { return lesser(block, grid.uv_count - first); };
    const auto compute = [&](std::int64_t first) {
      Buffer<char> result = device().allocate<char>(size_from(first) * uv_bytes);
      lobe.grid(grid.part(first, size_from(first)), {{result.data(), out.precision, memory()}});
      return result;
    };
    Buffer<char> next = compute(0);
    for (std::int64_t first = 0; first < grid.uv_count; first += block) {
      device().wait();
      const Buffer<char> ready = std::move(next);
      next = first + block < grid.uv_count ? compute(first + block) : Buffer<char>();
      staged_download(memory(), out.from(grid.row(first, 0)).data, ready.data(),
                      size_from(first) * uv_bytes);
    }
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend(int gpu, std::uintptr_t stream) {
  return std::make_unique<CudaBackend>(gpu, reinterpret_cast<cudaStream_t>(stream));
}

}  // namespace glintkit::detail::cuda
