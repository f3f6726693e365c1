// Special functions in single precision. The coefficients are minimax fits, good to 4e-7.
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

/// The standard normal quantile of (1 + x) / 2, for x in [-1, 1]. It ends at +-5.4.
template <class Real>
GLINTKIT_INLINE Real normal_quantile(Real x) {
  const Real w = -log2(1.0F - x * x);
  Real ratio = polynomial(w, 1.25331374F, 0.227442046F, 7.81662337e-3F, -1.05923172e-3F,
                          -6.79256289e-5F, 1.96725059e-5F, -1.41350356e-6F, 3.64272935e-8F);
  if (const Mask<Real> in_tail = w > 8.0F; any(in_tail)) {
    const Real tail =
        polynomial(sqrt(clamp(w, 8.0F, 23.0F)) - 4.0F, 4.4753604F, 1.1845297F, 4.49812605e-3F,
                   -2.42229695e-3F, 1.18135954e-3F, -8.88861279e-4F, 4.60248629e-4F);
    ratio = select(in_tail, tail, ratio);
  }
  return ratio * x;
}

/// exp(x^2) erfc(x), for x in [0, 6].
template <class Real>
GLINTKIT_INLINE Real scaled_erfc(Real x) {
  const Real t = 2.0F / (2.0F + x);
  return t * polynomial(t, 0.282485404F, 0.275585852F, 0.291685192F, 0.0116707456F, 0.425328448F,
                        -0.382056785F, 0.0953014971F);
}

}  // namespace glintkit
