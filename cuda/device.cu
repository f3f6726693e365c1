#include <set>

#include "cuda/cuda_backend.h"
#include "cuda/device.cuh"
#include "cuda/staging.cuh"

namespace glintkit::detail::cuda {

namespace {

/// Packs the part's host operands into the stage, and points them at its copy on the GPU.
/// Returns the bytes used.
template <class List>
std::int64_t stage_operands(List& part, const Stage& stage) {
  std::int64_t floats = 0;
  for (int n = 0; n < part.operand_count; ++n) {
    Operand& operand = part.operands[n];
    if (operand.memory != host_memory) {
      continue;
    }
    float* packed = reinterpret_cast<float*>(stage.pinned) + floats;
    const std::int64_t skipped = part.begin * operand.components;
    if (operand.is_packed(part.axes)) {
      std::copy_n(operand.data + skipped, part.count * operand.components, packed);
    } else {
      const PackSamples pack{part.only(n), packed};
      for (std::int64_t i = 0; i < part.count; ++i) {
        pack(i);
      }
    }
    operand =
        operand.packed_at(reinterpret_cast<float*>(stage.device) + floats - skipped, part.axes);
    floats += round_up(part.count * operand.components, 4);
  }
  return floats * 4;
}

}  // namespace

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

template <class List>
void Device::run_on_gpu(List list, int channels, const OutputView& out,
                        const Launcher<List>& kernel) {
  std::vector<Buffer<float>> copies;
  if (out.memory != host_memory) {
    kernel(reachable(list, copies), out, stream_);
    return;
  }
  // Broadcast operands go over once. The others stream, and so may be larger than the GPU.
  const std::int64_t out_bytes = channels * out.item_size();
  std::int64_t sample_bytes = out_bytes;
  for (int n = 0; n < list.operand_count; ++n) {
    Operand& operand = list.operands[n];
    const auto [low, high] = operand.span(list.axes);
    if (high - low < list.count * operand.components) {
      make_reachable(operand, list.axes, copies);
    }
    sample_bytes += operand.memory == host_memory ? 4 * operand.components : 0;
  }
  wait();
  for_each_staged(gpu_, list.count, Stage::bytes / sample_bytes / 128 * 128,
                  [&](const Stage& stage, std::int64_t first, std::int64_t count) {
                    List part = list.part(first, count);
                    const std::int64_t used = stage_operands(part, stage);
                    stage.send(used);
                    kernel(part, OutputView{stage.device + used, out.precision}, stage.stream);
                    stage.receive(out.from(first * channels).data, stage.device + used,
                                  count * out_bytes);
                  });
}
template void Device::run_on_gpu(SampleList, int, const OutputView&, const Launcher<SampleList>&);
template void Device::run_on_gpu(WideList, int, const OutputView&, const Launcher<WideList>&);

}  // namespace glintkit::detail::cuda
