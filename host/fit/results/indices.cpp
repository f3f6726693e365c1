#include "host/fit/results/indices.h"

#include <Eigen/Core>
#include <utility>

#include "host/capture/block_map.h"

namespace glintkit::detail {
namespace {

constexpr float least_contrast = 0.5F;
constexpr float least_deviations = 5;
constexpr double grain_mm = 0.25;
constexpr int grain_without_scale = 4;

/// Clears the marked pixels that touch this one, and returns their number and greatest contrast.
template <class Contrast>
std::pair<std::int64_t, float> take_spot(std::vector<std::uint8_t>& marks, std::int64_t pitch,
                                         std::int64_t seed, Contrast contrast) {
  std::pair<std::int64_t, float> spot{0, 0};
  marks[seed] = 0;
  for (std::vector pending{seed}; !pending.empty();) {
    const std::int64_t i = pending.back();
    pending.pop_back();
    spot = {spot.first + 1, max(spot.second, contrast(i))};
    for (const std::int64_t next : {i - 1, i + 1, i - pitch, i + pitch}) {
      if (std::exchange(marks[next], 0) != 0) {
        pending.push_back(next);
      }
    }
  }
  return spot;
}

}  // namespace

SparkleIndices sparkle_indices(const PreparedPhotograph& prepared, const Geometry& geometry,
                               const Sensor& sensor) {
  const std::vector<float>& pixels = prepared.luminance.pixels;
  const int width = prepared.frame.width;
  const int height = prepared.frame.height;
  const int side = std::max(std::min(width, height) / 48, 16);
  const BlockMap background = block_medians(pixels, width, height, side);
  // Against a background this bright, a sparkle would clip before it counted.
  const float brightest = prepared.luminance.white / (1 + least_contrast);

  double uv_area = 0;
  double all_pixels = 0;
  for (const Block& block : prepared.blocks) {
    uv_area += block.pixels * square(pixel_size(geometry, block.centre));
    all_pixels += block.pixels;
  }
  const double pixel_mm = std::sqrt(uv_area / all_pixels) * prepared.given.mm_per_uv.value_or(NAN);
  const int grain =
      prepared.given.mm_per_uv
          ? static_cast<int>(clamp(rint(grain_mm / pixel_mm), 1.0, std::min(width, height) / 8.0))
          : grain_without_scale;

  // Grains cover the image but for its rim, so every marked pixel has four neighbours.
  std::vector<std::uint8_t> marks(pixels.size());
  const int rows = (height - 2) / grain;
  std::vector<Eigen::Array4d> row_sums(rows, Eigen::Array4d::Zero());
  parallel_for_each(rows, 4, [&](std::int64_t row) {
    for (int left = 1; left + grain < width; left += grain) {
      int used = 0;
      double excess = 0;
      Rectangle{left, 1 + static_cast<int>(row) * grain, grain, grain}.each_pixel(
          width, [&](int x, int y, std::int64_t i) {
            const float around = background.at(x, y);
            if (around > 0 && around < brightest && !std::isnan(pixels[i])) {
              const float over = pixels[i] - around;
              marks[i] =
                  over > max(least_contrast * around, least_deviations * sensor.noise(around)) ? 1
                                                                                               : 0;
              excess += over / around;
              ++used;
            }
          });
      const double whole = used == grain * grain ? 1 : 0;
      excess /= grain * grain;
      row_sums[row] += Eigen::Array4d(used, whole, whole * excess, whole * square(excess));
    }
  });
  const Eigen::Array4d sums =
      std::accumulate(row_sums.begin(), row_sums.end(), Eigen::Array4d::Zero().eval());
  const double used = sums[0];

  std::vector<float> contrasts;
  double area = 0;
  for (std::int64_t i = 0; i < std::ssize(marks); ++i) {
    if (marks[i] != 0) {
      const auto [size, contrast] = take_spot(marks, width, i, [&](std::int64_t at) {
        return pixels[at] /
                   background.at(static_cast<int>(at % width), static_cast<int>(at / width)) -
               1;
      });
      if (size < side * side / 2) {  // anything larger is a highlight or a scratch
        contrasts.push_back(contrast);
        area += static_cast<double>(size);
      }
    }
  }
  return {std::ssize(contrasts),
          static_cast<double>(contrasts.size()) / (used * square(pixel_mm)),
          area / used,
          {quantile(contrasts, 0.25), quantile(contrasts, 0.5), quantile(contrasts, 0.75)},
          std::sqrt(sums[3] / sums[1] - square(sums[2] / sums[1])),
          grain};
}

}  // namespace glintkit::detail
