#include "host/capture/clipping.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace glintkit::detail {

std::array<float, 3> clipping_levels(std::span<const float> pixels, int channels,
                                     std::span<const std::uint8_t> mask) {
  std::array<float, 3> levels{INFINITY, INFINITY, INFINITY};
  const std::size_t count = pixels.size() / channels;
  for (int c = 0; c < channels; ++c) {
    std::vector<float> some;
    for (std::size_t i = 0; i < count; i += count / 600'000 * 2 + 1) {
      if (std::isfinite(pixels[i * channels + c]) && (mask.empty() || mask[i] != 0)) {
        some.push_back(pixels[i * channels + c]);
      }
    }
    if (some.empty()) {
      continue;
    }
    // The second candidate looks past a few hot pixels.
    const auto nearly_top = some.end() - 1 - std::ssize(some) / 5000;
    std::ranges::nth_element(some, nearly_top);
    for (const float level : {*std::max_element(nearly_top, some.end()), *nearly_top}) {
      const auto at = std::ranges::count(some, level);
      const auto just_below = std::ranges::count_if(
          some, [&](float value) { return value < level && value > 0.985F * level; });
      const bool is_pile =
          at >= 3 && at > just_below &&
          10 * std::ranges::count_if(some, [&](float value) { return value > level; }) < at;
      if (level > 0 && (level == 1 || is_pile)) {
        levels[c] = level;
      }
    }
  }
  return levels;
}

}  // namespace glintkit::detail
