#pragma once

#include <algorithm>
#include <array>
#include <chrono>

namespace glintkit::detail {

/// `work` must have finished when it returns.
template <class Work>
double median_seconds(Work work) {
  std::array<double, 7> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace glintkit::detail
