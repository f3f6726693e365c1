#include "cpu/device.h"

#include <cstdlib>
#include <mutex>

#include "backend/support/errors.h"

namespace glintkit::detail::cpu {

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    names.emplace_back("avx512");
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    names.emplace_back("avx2");
  }
#endif
  names.emplace_back("portable");
  return names;
}

const std::string& instruction_set() {
  static const std::string chosen = [] {
    const char* wanted = std::getenv("GLINTKIT_SIMD");
    const std::vector<std::string> names = instruction_sets();
    std::string name = wanted == nullptr ? names.front() : wanted;
    require(std::ranges::count(names, name) > 0, "GLINTKIT_SIMD is '", name,
            "', but this processor runs: ", listed(names, std::identity()));
    return name;
  }();
  return chosen;
}

void Device::histogram(const std::uint16_t* keys, std::int64_t count, std::uint32_t* counters,
                       int bins) {
  std::fill_n(counters, bins, 0);
  std::mutex mutex;
  const std::int64_t grain = std::max<std::int64_t>(ceil_div(count, thread_count()), 1 << 17);
  parallel_for(count, grain, [&](std::int64_t first, std::int64_t size) {
    std::vector<std::uint32_t> own(bins + 1);
    for (const std::uint16_t key : std::span(keys + first, size)) {
      ++own[key];
    }
    const std::scoped_lock lock(mutex);
    std::transform(counters, counters + bins, own.begin(), counters, std::plus<>());
  });
}

}  // namespace glintkit::detail::cpu
