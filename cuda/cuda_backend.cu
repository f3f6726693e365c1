// Brings arrays to the kernels, and results back.
#include "backend/device_backend.h"
#include "backend/timing.h"
#include "cuda/cuda_backend.h"
#include "cuda/device.cuh"
#include "cuda/list_kernels.cuh"
#include "cuda/staging.cuh"

namespace glintkit::cuda {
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

class CudaBackend final : public DeviceBackend<Device> {
 public:
  using DeviceBackend::DeviceBackend;

  void evaluate(const AnySmoothModel& model, const SampleList& list, const Output& out) override {
    run_list(list, channel_count(model), out,
             [&](const SampleList& part, const Output& target, cudaStream_t stream) {
               launch_smooth_list(model, part, target, stream);
             });
  }

  void evaluate(const GlintModel& glint, const LutTable& lut, Quantity quantity,
                const SampleList& list, const Output& out) override {
    const GlintModel model = resident(glint, lut);
    run_list(list, 1, out, [&](const SampleList& part, const Output& target, cudaStream_t stream) {
      launch_glint_list(model, quantity, part, target, stream);
    });
  }

  void evaluate(const Operation& operation, const WideList& list, const Output& out) override {
    run_list(list, operation.channels(), out,
             [&](const WideList& part, const Output& target, cudaStream_t stream) {
               launch_operation(operation, part, target, stream);
             });
  }

  void grid(const GlintModel& glint, const LutTable& lut, Quantity quantity, const GridAxes& axes,
            const Output& out) override {
    const GlintModel model = resident(glint, lut);
    const PackedGrid packed(device(), axes, quantity);
    if (out.memory == host_memory) {
      grid_to_host(model, lut, packed.grid(), out);
    } else {
      device().grid(model, lut, packed.grid(), out);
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
  /// `kernel(part, target, stream)` gets arrays that are all on the GPU.
  template <class List, class Kernel>
  void run_list(List list, int channels, const Output& out, const Kernel& kernel) {
    std::vector<Buffer<float>> copies;
    if (out.memory != host_memory) {
      kernel(device().reachable(list, copies), out, device().stream());
      return;
    }
    // Broadcast operands go over once. The others stream, and so may be larger than the GPU.
    const std::int64_t out_bytes = channels * out.item_size();
    std::int64_t sample_bytes = out_bytes;
    for (int n = 0; n < list.operand_count; ++n) {
      Operand& operand = list.operands[n];
      const auto [low, high] = operand.span(list.axes);
      if (high - low < list.count * operand.components) {
        device().make_reachable(operand, list.axes, copies);
      }
      sample_bytes += operand.memory == host_memory ? 4 * operand.components : 0;
    }
    device().wait();
    for_each_staged(device().gpu(), list.count, Stage::bytes / sample_bytes / 128 * 128,
                    [&](const Stage& stage, std::int64_t first, std::int64_t count) {
                      List part = list.part(first, count);
                      const std::int64_t used = stage_operands(part, stage);
                      stage.send(used);
                      kernel(part, Output{stage.device + used, out.precision}, stage.stream);
                      stage.receive(out.from(first * channels).data, stage.device + used,
                                    count * out_bytes);
                    });
  }

  /// The GPU computes one block of UVs while the one before crosses the bus.
  void grid_to_host(const GlintModel& glint, const LutTable& lut, const Grid& grid,
                    const Output& out) {
    const std::int64_t uv_bytes = grid.samples_per_uv() * out.item_size();
    const std::int64_t block = std::clamp<std::int64_t>((1 << 29) / uv_bytes, 1, grid.uv_count);
    const auto size_from = [&](std::int64_t first) { return lesser(block, grid.uv_count - first); };
    const auto compute = [&](std::int64_t first) {
      Buffer<char> result = device().allocate<char>(size_from(first) * uv_bytes);
      device().grid(glint, lut, grid.part(first, size_from(first)), {result.data(), out.precision});
      return result;
    };
    Buffer<char> next = compute(0);
    for (std::int64_t first = 0; first < grid.uv_count; first += block) {
      device().wait();
      const Buffer<char> ready = std::move(next);
      next = first + block < grid.uv_count ? compute(first + block) : Buffer<char>();
      staged_download(device().gpu(), out.from(grid.row(first, 0)).data, ready.data(),
                      size_from(first) * uv_bytes);
    }
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend(int gpu, std::uintptr_t stream) {
  return std::make_unique<CudaBackend>(gpu, reinterpret_cast<cudaStream_t>(stream));
}

}  // namespace glintkit::cuda
