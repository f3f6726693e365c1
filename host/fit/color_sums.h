// Sums of products of colours, kept for each patch so that a jackknife can leave one out.
#pragma once

#include "host/fit/unknowns.h"

namespace glintkit::color_sums {

using Eigen::Matrix3d;
using Eigen::Vector3d;
using PerPatch = std::array<Matrix3d, Shot::patches>;

inline Vector3d to_luminance() { return Eigen::Vector3f(luminance_weights).cast<double>(); }

inline PerPatch zeros() {
  PerPatch sums;
  sums.fill(Matrix3d::Zero());
  return sums;
}

inline Matrix3d total(const PerPatch& sums, int left_out) {
  return std::accumulate(sums.begin(), sums.end(), Matrix3d::Zero().eval()) -
         (left_out < 0 ? Matrix3d::Zero() : sums[left_out]);
}

/// No channel of it is clipped or black.
inline bool shows_color(const Shot& shot, const Block& block) {
  return block.luminance < 0.7 * shot.luminance.white && std::ranges::min(block.rgb) > 0;
}

/// What a block's colour is made of: the shares of flakes, base and coat in its luminance.
inline Vector3d shares_of(const Appearance& appearance, const SurfacePoint<float>& point) {
  const Paint& paint = appearance.paint;
  const float flakes = appearance.flakes.mean_brdf(point.directions);
  const Vector3d lights(
      Paint{paint.flake_brightness, 0, 0, paint.coat_alpha}.radiance(point, flakes),
      Paint{0, paint.diffuse, 0, paint.coat_alpha, paint.ambient}.radiance(point, flakes),
      Paint{0, 0, paint.coat, paint.coat_alpha}.radiance(point, flakes));
  return lights / max(lights.sum(), 1e-30);
}

}  // namespace glintkit::color_sums
