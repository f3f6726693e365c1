#include "host/calibration.h"

#include <algorithm>

#include "backend/errors.h"
#include "backend/threads.h"

namespace glintkit {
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

/// A quantile of a spread-out sample of the finite values.
float quantile(std::span<const float> values, double q) {
  std::vector<float> some{0};
  for (std::size_t i = 0; i < values.size(); i += values.size() / 300'000 * 6 + 1) {
    if (std::isfinite(values[i])) {
      some.push_back(values[i]);
    }
  }
  const auto chosen = some.begin() + std::lround(q * static_cast<double>(some.size() - 1));
  std::ranges::nth_element(some, chosen);
  return *chosen;
}

/// Values from here on may be clipped. Hot pixels do not move it, and distrusting the brightest few
/// of a frame that does not clip does no harm.
float clipping_level(const Recording& recording) {
  return 0.98F * quantile(recording.pixels, 0.9999);
}

}  // namespace

Shading::Shading(const char* name, const Recording& even, ImageShape shape,
                 std::span<const std::uint8_t> mask, const Geometry* lit_by) {
  check_size(even, shape);
  require(quantile(even.pixels, 0.95) < 1 || quantile(even.pixels, 0.95) < quantile(even.pixels, 1),
          "the ", name, " is clipped; photograph it with a shorter exposure");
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
              light += lit_by == nullptr ? 1 : surface_point(*lit_by, x + 0.5, y + 0.5).irradiance;
            }
          });
          return static_cast<float>(recorded / light);
        });
    const float peak = peaks_.emplace_back(quantile(map.values(), 1));
    require(std::ranges::none_of(map.values(), [&](float value) { return value <= 0.02 * peak; }),
            "the ", name, " is black in part of the region in use; mask that part");
  }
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
                           const Shading* shading) {
  std::vector<float> clipped_from;
  for (const Recording& bracket : brackets) {
    check_size(bracket, shape);
    in_range("an exposure", bracket.exposure, 1e-30, 1e30);
    clipped_from.push_back(clipping_level(bracket));
  }
  const auto shortest = std::ranges::min_element(brackets, {}, &Recording::exposure);
  const float white = clipped_from[shortest - brackets.begin()] - quantile(shortest->dark, 0.99);
  require(white > 0, "the dark frame is as bright as the photograph");
  std::vector<float> merged(shortest->pixels.size());
  parallel_for(shape.height, 16, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t y = first; y < first + count; ++y) {
      for (int n = 0; n < shape.width * shape.channels; ++n) {
        const std::int64_t i = y * shape.width * shape.channels + n;
        // Pooling the light of all the unclipped brackets is the best estimate under shot noise.
        double light = 0;
        double exposure = 0;
        for (std::size_t b = 0; b < brackets.size(); ++b) {
          if (!(brackets[b].pixels[i] >= clipped_from[b])) {
            light += signal(brackets[b], i);
            exposure += brackets[b].exposure / shortest->exposure;
          }
        }
        const float shade =
            shading == nullptr
                ? 1
                : shading->at(n / shape.channels, static_cast<int>(y), n % shape.channels);
        merged[i] =
            exposure > 0 ? std::min(static_cast<float>(light / exposure / shade), white) : white;
      }
    }
  });
  return merged;
}

}  // namespace glintkit
