#include <cub/device/device_histogram.cuh>

#include "cuda/cuda_backend.h"
#include "cuda/device.cuh"
#include "cuda/staging.cuh"

namespace glintkit::cuda {

void Device::upload_bytes(void* to, const void* from, std::int64_t bytes) {
  if (bytes > Stage::bytes) {
    wait();
    staged_upload(gpu_, to, from, bytes);
  } else {
    // The driver reads pageable memory before it returns, but pinned memory only when the stream
    // gets there. By then the caller may have changed it.
    const std::vector<char> pageable(static_cast<const char*>(from),
                                     static_cast<const char*>(from) + bytes);
    check(cudaMemcpyAsync(to, pageable.data(), bytes, cudaMemcpyHostToDevice, stream_));
  }
}

void Device::download_bytes(void* to, const void* from, std::int64_t bytes) {
  if (bytes > Stage::bytes) {
    wait();
    staged_download(gpu_, to, from, bytes);
  } else {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_));
    wait();
  }
}

void Device::make_reachable(Operand& operand, const Axes& axes,
                            std::vector<Buffer<float>>& copies) {
  if (operand.memory != host_memory) {
    return;
  }
  const auto [low, high] = operand.span(axes);
  float* copy = copies.emplace_back(allocate<float>(high - low)).data();
  upload(copy, operand.data + low, high - low);
  operand.data = copy - low;
  operand.memory = gpu_;
}

const std::uint32_t* Device::reachable(const Table& table) const {
  return table.data_on(gpu_, [this](const std::vector<std::uint32_t>& words) {
    return allocate_shared(gpu_, std::ssize(words) * 4, words.data());
  });
}

void Device::histogram(const std::uint16_t* keys, std::int64_t count, std::uint32_t* counters,
                       int bins) {
  run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, keys, counters, bins + 1, 0, bins,
                                               static_cast<int>(count), stream_);
  });
}

}  // namespace glintkit::cuda
