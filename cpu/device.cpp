#include "cpu/device.h"

#include <cstdlib>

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

}  // namespace glintkit::detail::cpu
