// Sums of products of colours, kept for each patch so that a jackknife can leave one out.
#pragma once

#include "host/fit/problem/problem.h"

namespace glintkit::detail::color_sums {

using Eigen::Matrix3d;
using Eigen::Vector3d;
using PerPatch = std::array<Matrix3d, PreparedPhotograph::patches>;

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
inline bool shows_color(const PreparedPhotograph& shot, const Block& block) {
  return block.luminance < 0.7 * shot.luminance.white && std::ranges::min(block.rgb) > 0;
}

/// What a block's colour is made of: the shares of flakes, base and coat in its luminance.
inline Vector3d shares_of(const Appearance& appearance, const SurfacePoint<float>& point) {
  const PaintWeights& paint = appearance.paint;
  const float flakes = appearance.flakes.mean_brdf(point.directions);
  const Vector3d lights(
      PaintWeights{paint.flake_brightness, 0, 0, paint.coat_alpha}.radiance(point, flakes),
      PaintWeights{0, paint.diffuse, 0, paint.coat_alpha, paint.ambient}.radiance(point, flakes),
      PaintWeights{0, 0, paint.coat, paint.coat_alpha}.radiance(point, flakes));
  return lights / max(lights.sum(), 1e-30);
}

}  // namespace glintkit::detail::color_sums
