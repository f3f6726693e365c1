// Schlick's approximation: F = F0 + (F90 - F0) (1 - cosine)^5.
#pragma once

#include "model/math/number.h"

namespace glintkit::detail {

/// How far Fresnel's term has gone from F0 to F90.
template <class Real>
GLINTKIT_INLINE Real schlick_weight(Real cosine) {
  const Real x = max(1.0F - cosine, 0.0F);
  return square(square(x)) * x;
}

template <class Real>
GLINTKIT_INLINE Real schlick_fresnel(float f0, Real cosine) {
  return f0 + (1.0F - f0) * schlick_weight(cosine);
}

GLINTKIT_INLINE float f0_of_index(float index) { return square((index - 1) / (index + 1)); }

}  // namespace glintkit::detail
