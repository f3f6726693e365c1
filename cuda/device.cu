#include <cub/device/device_histogram.cuh>
#include <set>

#include "cuda/cuda_backend.h"
#include "cuda/device.cuh"
#include "cuda/staging.cuh"

namespace glintkit::cuda {

void Device::upload_bytes(void* to, const void* from, std::int64_t bytes) {
  refuse_capture(stream_, "reads host memory; put every array on the GPU first");
  if (bytes > Stage::bytes) {
    wait();
    staged_upload(gpu_, to, from, bytes);
  } else {
    queue_upload(gpu_, to, from, bytes, stream_);
  }
}

void Device::download_bytes(void* to, const void* from, std::int64_t bytes) {
  refuse_capture(stream_, "reads results back to the host, as a large grid does to plan its work");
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
  const std::shared_ptr<void>& copy =
      table.copy_on(gpu_, [this](const std::vector<std::uint32_t>& words) {
        return allocate_shared(gpu_, std::ssize(words) * 4, words.data());
      });
  if (is_capturing(stream_)) {  // the graph may be replayed after the table has gone
    static std::mutex mutex;
    static std::set<std::shared_ptr<void>> captured;
    const std::scoped_lock lock(mutex);
    captured.insert(copy);
  }
  return static_cast<const std::uint32_t*>(copy.get());
}

void Device::histogram(const std::uint16_t* keys, std::int64_t count, std::uint32_t* counters,
                       int bins) {
  run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, keys, counters, bins + 1, 0, bins,
                                               static_cast<int>(count), stream_);
  });
}

}  // namespace glintkit::cuda
