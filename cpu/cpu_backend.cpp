#include "backend/device_backend.h"
#include "backend/support/timing.h"
#include "cpu/device.h"

namespace glintkit::detail::cpu {
namespace {

class CpuBackend final : public DeviceBackend<Device> {
 public:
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

std::unique_ptr<Backend> make_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace glintkit::detail::cpu
