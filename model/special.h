// Special functions in single precision, as fitted polynomials.
#pragma once

#include "model/number.h"

namespace glintkit {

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

/// exp(x^2) erfc(x), for x in [0, 6], to 4e-7.
template <class Real>
GLINTKIT_INLINE Real scaled_erfc(Real x) {
  const Real t = 2.0F / (2.0F + x);
  return t * polynomial(t, 0.282485404F, 0.275585852F, 0.291685192F, 0.0116707456F, 0.425328448F,
                        -0.382056785F, 0.0953014971F);
}

}  // namespace glintkit
