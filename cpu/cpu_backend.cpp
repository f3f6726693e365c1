#include "cpu/cpu_backend.h"

#include <cstdlib>

#include "backend/device_backend.h"
#include "backend/errors.h"
#include "backend/timing.h"
#include "cpu/device.h"

namespace glintkit::cpu {
namespace {

std::vector<const Kernels*> supported_kernels() {
  std::vector<const Kernels*> supported;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    supported.push_back(&avx512::kernels);
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    supported.push_back(&avx2::kernels);
  }
#endif
  supported.push_back(&portable::kernels);
  return supported;
}

const Kernels* choose_kernels() {
  const char* wanted = std::getenv("GLINTKIT_SIMD");
  std::string names;
  for (const Kernels* kernels : supported_kernels()) {
    if (wanted == nullptr || std::string_view(wanted) == kernels->name) {
      return kernels;
    }
    names += text(names.empty() ? "" : ", ", kernels->name);
  }
  throw std::invalid_argument(
      text("GLINTKIT_SIMD is '", wanted, "', but this processor runs: ", names));
}

const Kernels* chosen_kernels() {
  static const Kernels* const kernels = choose_kernels();
  return kernels;
}

class CpuBackend final : public DeviceBackend<Device> {
 public:
  CpuBackend() : DeviceBackend(chosen_kernels()) {}

  void evaluate(const AnySmoothModel& model, const SampleList& list, const Output& out) override {
    const int channels = channel_count(model);
    const std::int64_t grain =
        std::max<std::int64_t>(round_up(list.count / 8 / thread_count(), 256), 16384);
    parallel_for(list.count, grain, [&](std::int64_t first, std::int64_t count) {
      device().kernels().smooth_list(model, list.part(first, count), out.from(first * channels));
    });
  }

  void evaluate(const GlintModel& glint, const LutTable& lut, Quantity quantity,
                const SampleList& list, const Output& out) override {
    glint_list(device().kernels(), resident(glint, lut), quantity, list, out);
  }

  void evaluate(const Operation& operation, const WideList& list, const Output& out) override {
    const int channels = operation.channels();
    // Pieces are short where a sample is dear, so that threads share them and Ctrl-C is heard.
    const auto grain =
        static_cast<std::int64_t>(clamp(2e-4 / operation.core_seconds, 16.0, 16384.0));
    parallel_for(list.count, round_up(grain, pack_padding),
                 [&](std::int64_t first, std::int64_t count) {
                   device().kernels().operate(operation, list.part(first, count),
                                              out.from(first * channels));
                 });
  }

  void grid(const GlintModel& glint, const LutTable& lut, Quantity quantity, const GridAxes& axes,
            const Output& out) override {
    const PackedGrid packed(device(), axes, quantity);
    device().grid(resident(glint, lut), lut, packed.grid(), out);
  }

  MemoryTimes time_memory(std::int64_t bytes) override {
    const auto source = device().allocate<char>(bytes);
    const auto target = device().allocate<char>(bytes);
    const auto time = [&](const auto& work) {
      return median_seconds([&] { parallel_for(bytes, ceil_div(bytes, thread_count()), work); });
    };
    return {time([&](std::int64_t first, std::int64_t count) {
              std::fill_n(source.data() + first, count, 1);
            }),
            time([&](std::int64_t first, std::int64_t count) {
              std::copy_n(source.data() + first, count, target.data() + first);
            })};
  }
};

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Kernels* kernels : supported_kernels()) {
    names.emplace_back(kernels->name);
  }
  return names;
}

std::string instruction_set() { return chosen_kernels()->name; }

std::unique_ptr<Backend> make_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace glintkit::cpu
