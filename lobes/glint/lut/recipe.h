// The mathematics of a LUT row: an even mixture of narrow Gaussians, twice as many on each level.
#pragma once

#include "lobes/glint/lut_view.h"
#include "model/math/random.h"

namespace glintkit::detail {

struct LutRecipe {
  LutShape shape;
  float alpha, lobe_width;
  std::uint32_t seed;
  /// The published table is written at texel edges, although it is read at texel centres.
  bool at_texel_edges = false;
  /// Found here, since a GPU's division is an ulp off, which the quantile's tail magnifies.
  float per_row = 1 / static_cast<float>(shape.rows);

  GLINTKIT_INLINE int gaussians() const { return 1 << (shape.levels - 1); }
  GLINTKIT_INLINE float texel_width() const {
    return lut_reach(alpha) / static_cast<float>(shape.resolution);
  }

  /// For each Gaussian, the rows together hold one centre from every stratum of the distribution.
  template <class Real>
  GLINTKIT_INLINE Real stratified_centre(Real row, std::uint32_t gaussian) const {
    const std::uint32_t key = random_word(gaussian, seed);
    const Real jitter = signed_fraction<Real>(random_word(to_bits(row), ~key) >> 1U);
    const Real fraction = (permute(row, shape.rows, key) + jitter) * per_row;
    const float deviation = sqrt(square(alpha) / 2 - square(lobe_width));
    return min(normal_quantile(min(fraction, 1.0F)) * deviation, lut_reach(alpha));
  }

  /// One Gaussian and its mirror image, unnormalised.
  template <class Real>
  GLINTKIT_INLINE Real lobe_pair(Real texel, float centre) const {
    const Real slope = (texel + (at_texel_edges ? 0.0F : 0.5F)) * texel_width();
    const float falloff = 0.5F / square(lobe_width);
    const Real near = exp_minus(square(slope - abs(centre)) * falloff);
    const bool mirror_matters = abs(centre) < 7 * lobe_width;
    return mirror_matters ? near + exp_minus(square(slope + abs(centre)) * falloff) : near;
  }

  /// The integral of a row over both signs of slope.
  GLINTKIT_INLINE float integral(const float* row) const {
    float sum = at_texel_edges ? (row[shape.resolution - 1] - row[0]) / 2 : 0;
    for (int texel = 0; texel < shape.resolution; ++texel) {
      sum += row[texel];
    }
    return 2 * texel_width() * sum;
  }
};

}  // namespace glintkit::detail
