// The Beckmann distribution, anisotropic (Heitz 2014).
#pragma once

#include "model/math/special.h"
#include "model/microfacet/alpha.h"
#include "model/microfacet/sampling.h"

namespace glintkit::detail {

template <class Width>
struct BeckmannOf {
  AlphaOf<Width> alpha;

  template <class Real>
  GLINTKIT_INLINE Real ndf(const Vec3<Real>& h) const {
    const Real secant2 = 1.0F / square(h.z);
    return alpha.peak * exp_minus(alpha.stretched2(h) * secant2) * square(secant2);
  }

  template <class Real>
  GLINTKIT_INLINE Real masking_length(const Vec3<Real>& w) const {
    constexpr float inverse_sqrt_pi = 0.564189584F;
    const Real width = sqrt(alpha.projected2(w) + 1e-30F);
    const Real a = clamp(w.z / width, 0.0F, 6.0F);
    return w.z + exp_minus(a * a) * (width * inverse_sqrt_pi - w.z * scaled_erfc(a));
  }

  template <class Real>
  GLINTKIT_INLINE Vec3<Real> sample(const Vec3<Real>& v, const Vec3<Real>& random) const {
    const Vec2<Real> slope = standard_slope(random);
    return reflected(v, visible_cavity_normal({slope.x * alpha.x, slope.y * alpha.y}, v, random.z));
  }

  template <class Real>
  GLINTKIT_INLINE static Real pdf_over_ndf(const Directions<Real>& d) {
    return visible_cavity_share(d);
  }
};
using Beckmann = BeckmannOf<float>;

}  // namespace glintkit::detail
