#include "host/capture/calibration.h"

#include <algorithm>
#include <atomic>

#include "backend/support/errors.h"
#include "backend/support/threads.h"
#include "host/capture/clipping.h"

namespace glintkit::detail {
namespace {

void check_size(const Recording& recording, ImageShape shape) {
  const std::int64_t size = std::int64_t{shape.width} * shape.height * shape.channels;
  require(std::ssize(recording.pixels) == size &&
              (recording.dark.empty() || std::ssize(recording.dark) == size),
          "brackets, dark frames, flat fields and white tiles must have the photograph's size");
}

float signal(const Recording& recording, std::int64_t i) {
  return recording.pixels[i] - (recording.dark.empty() ? 0 : recording.dark[i]);
}

/// Dark frames and shading leave clipped pixels at many levels, and the fit needs one.
void level_clipped(std::vector<float>& pixels, const std::vector<std::uint8_t>& is_clipped) {
  std::vector<float> clipped;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    if (is_clipped[i] != 0 && std::isfinite(pixels[i])) {
      clipped.push_back(pixels[i]);
    }
  }
  if (clipped.empty()) {
    return;
  }
  const auto lower_quartile = clipped.begin() + std::ssize(clipped) / 4;
  std::ranges::nth_element(clipped, lower_quartile);
  const float white = *lower_quartile;
  require(white > 0, "the dark frame is as bright as the photograph");
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    pixels[i] = is_clipped[i] != 0 ? white : std::min(pixels[i], white);
  }
}

}  // namespace

Shading::Shading(const char* name, const Recording& even, ImageShape shape,
                 std::span<const std::uint8_t> mask, const Geometry* lit_by) {
  check_size(even, shape);
  const std::array levels = clipping_levels(even.pixels, shape.channels, mask);
  std::atomic<std::int64_t> clipped = 0;
  const int side = std::max(std::min(shape.width, shape.height) / 32, 4);
  for (int channel = 0; channel < shape.channels; ++channel) {
    const BlockMap& map =
        channels_.emplace_back(shape.width, shape.height, side, [&](const Rectangle& block) {
          double recorded = 0;
          double light = 0;
          block.each_pixel(shape.width, [&](int x, int y, std::int64_t pixel) {
            const float value = signal(even, pixel * shape.channels + channel);
            if (std::isfinite(value) && (mask.empty() || mask[pixel] != 0)) {
              recorded += value;
              if (even.pixels[pixel * shape.channels + channel] >= levels[channel]) {
                ++clipped;
              }
              light += lit_by == nullptr ? 1 : surface_point(*lit_by, x + 0.5, y + 0.5).irradiance;
            }
          });
          return static_cast<float>(recorded / light);
        });
    const float peak =
        peaks_.emplace_back(std::reduce(map.values().begin(), map.values().end(), 0.0F,
                                        [](float a, float b) { return max(a, b); }));
    require(std::ranges::none_of(map.values(), [&](float value) { return value <= 0.02 * peak; }),
            "the ", name, " is black in part of the region in use; mask that part");
  }
  // A simulated flat field may be 1 everywhere, and then it does no harm.
  require(clipped * 100 < std::ssize(even.pixels) ||
              (lit_by == nullptr && clipped == std::ssize(even.pixels)),
          "the ", name, " is clipped; photograph it with a shorter exposure");
  if (lit_by != nullptr) {
    std::ranges::fill(peaks_, std::ranges::max(peaks_));
  }
}

Shading Shading::of_flat_field(const Recording& flat, ImageShape shape,
                               std::span<const std::uint8_t> mask) {
  return {"flat field", flat, shape, mask, nullptr};
}

Shading Shading::of_white_tile(const Recording& tile, int channels, const Rig& rig,
                               std::span<const std::uint8_t> mask) {
  Geometry geometry = geometry_of(rig);
  geometry.curvature = {};
  return {"white tile", tile, {rig.width, rig.height, channels}, mask, &geometry};
}

std::vector<float> develop(std::span<const Recording> brackets, ImageShape shape,
                           std::span<const std::uint8_t> mask, const Shading* shading) {
  std::vector<std::array<float, 3>> levels;
  for (const Recording& bracket : brackets) {
    check_size(bracket, shape);
    in_range("an exposure", bracket.exposure, 1e-30, 1e30);
    levels.push_back(clipping_levels(bracket.pixels, shape.channels, mask));
  }
  const Recording& shortest = *std::ranges::min_element(brackets, {}, &Recording::exposure);
  std::vector<float> merged(shortest.pixels.size());
  std::vector<std::uint8_t> is_clipped(merged.size());
  parallel_for(shape.height, 16, [&](std::int64_t first, std::int64_t count) {
    const Rectangle rows{0, static_cast<int>(first), shape.width, static_cast<int>(count)};
    rows.each_pixel(shape.width, [&](int x, int y, std::int64_t pixel) {
      for (int c = 0; c < shape.channels; ++c) {
        const std::int64_t i = pixel * shape.channels + c;
        // Pooling the light of all the unclipped brackets is the best estimate under shot noise.
        double light = 0;
        double exposure = 0;
        for (std::size_t b = 0; b < brackets.size(); ++b) {
          if (!(brackets[b].pixels[i] >= clip_margin * levels[b][c])) {
            light += signal(brackets[b], i);
            exposure += brackets[b].exposure / shortest.exposure;
          }
        }
        is_clipped[i] = exposure == 0 && (mask.empty() || mask[pixel] != 0) ? 1 : 0;
        merged[i] = (exposure == 0 ? signal(shortest, i) : static_cast<float>(light / exposure)) /
                    (shading == nullptr ? 1 : shading->at(x, y, c));
      }
    });
  });
  level_clipped(merged, is_clipped);
  return merged;
}

}  // namespace glintkit::detail
