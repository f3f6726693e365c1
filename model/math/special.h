// Special functions in single precision, as fitted polynomials.
#pragma once

#include "model/math/number.h"

namespace glintkit::detail {

/// c0 + c1 x + c2 x^2 + ...
template <class Real, class... Rest>
GLINTKIT_INLINE Real polynomial(Real x, float c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return Real(c0);
  } else {
    return c0 + x * polynomial(x, rest...);
  }
}

template <class Real>
GLINTKIT_INLINE Real exp_minus(Real x) {
  return exp2(x * -log2_e);
}

/// The standard normal quantile of (1 + x) / 2, for x in [-1, 1]. The fit is weighted by
/// probability: the mean error is 1e-6, and the worst within four deviations 5e-4. It needs no
/// branch for tails.
template <class Real>
GLINTKIT_INLINE Real normal_quantile(Real x) {
  const Real w = -log2(1.00000012F - x * x);
  return x * polynomial(w, 1.25331229F, 0.227451967F, 7.79591603e-3F, -1.03942721e-3F,
                        -7.78971166e-5F, 2.24477339e-5F, -1.83848323e-6F, 6.9725572e-8F,
                        -1.03777788e-9F);
}

/// The angle of (x, y), in [-pi, pi] (Abramowitz and Stegun, 4.4.49).
template <class Real>
GLINTKIT_INLINE Real angle_of(Real x, Real y) {
  const Real t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-30F);
  Real angle =
      t * polynomial(t * t, 1.0F, -0.3333314528F, 0.1999355085F, -0.1420889944F, 0.1065626393F,
                     -0.07528964F, 0.0429096138F, -0.0161657367F, 0.0028662257F);
  angle = select(abs(y) > abs(x), pi / 2 - angle, angle);
  angle = select(x < 0.0F, pi - angle, angle);
  return select(y < 0.0F, -angle, angle);
}

/// exp(x^2) erfc(x), for x in [0, 6], to 4e-7.
template <class Real>
GLINTKIT_INLINE Real scaled_erfc(Real x) {
  const Real t = 2.0F / (2.0F + x);
  return t * polynomial(t, 0.282485404F, 0.275585852F, 0.291685192F, 0.0116707456F, 0.425328448F,
                        -0.382056785F, 0.0953014971F);
}

}  // namespace glintkit::detail
