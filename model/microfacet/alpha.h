// The width of a distribution of slopes.
#pragma once

#include "model/math/vector.h"

namespace glintkit::detail {

/// Smaller alphas are raised to this, which keeps every peak finite in single precision.
inline constexpr float alpha_floor = 1e-4F;

/// Width is float for a whole material, or the samples' number type for a map.
template <class Width>
struct AlphaOf {
  Width x, y;
  Width inverse_x = 1.0F / x;
  Width inverse_y = 1.0F / y;
  Width peak = inverse_x * inverse_y * (1 / pi);  // of GGX and Beckmann alike

  bool operator==(const AlphaOf&) const = default;

  /// The squared width of the slope distribution along a direction, times sin^2 theta.
  template <class Real>
  GLINTKIT_INLINE Real projected2(const Vec3<Real>& w) const {
    return square(w.x * x) + square(w.y * y);
  }

  /// Written in hx and hy, since 1 - hz^2 cancels at the highlight.
  template <class Real>
  GLINTKIT_INLINE Real stretched2(const Vec3<Real>& h) const {
    return square(h.x * inverse_x) + square(h.y * inverse_y);
  }
};
using Alpha = AlphaOf<float>;

}  // namespace glintkit::detail
