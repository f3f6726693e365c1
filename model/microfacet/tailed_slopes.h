// The mean lobe of flakes: Student's t over slopes, from Beckmann through GGX and beyond.
#pragma once

#include "model/math/special.h"
#include "model/microfacet/alpha.h"
#include "model/microfacet/sampling.h"

namespace glintkit::detail {

/// With x = slope^2 / alpha^2, slopes have the density (1 + tail x)^-(1 + 1/tail) / (pi alpha^2).
/// It is the Slopes of Microfacets, with V-cavity masking.
template <class Width>
struct TailedSlopes {
  /// Below this, tail x is too small to be added to 1, and a series takes over.
  static constexpr float series_limit = 0.03F;

  AlphaOf<Width> alpha;
  Width tail;

  template <class Real>
  GLINTKIT_INLINE Real ndf(const Vec3<Real>& h) const {
    const Real secant2 = 1.0F / square(h.z);
    const Real x = alpha.stretched2(h) * secant2;
    const Real y = x * tail;
    const Real logarithm =  // log2(1 + y) / tail
        select(y < series_limit, x * polynomial(y, log2_e, -log2_e / 2, log2_e / 3, -log2_e / 4),
               log2(1.0F + y) * (1.0F / max(tail, 1e-20F)));
    return exp2(logarithm * (-1.0F - tail)) * square(secant2) * alpha.peak;
  }

  template <class Real>
  GLINTKIT_INLINE static Real visibility(const Directions<Real>& d) {
    return d.v_cavity();
  }

  /// Inverts the distribution of x, which is 1 - (1 + tail x)^(-1/tail).
  template <class Real>
  GLINTKIT_INLINE Vec3<Real> sample(const Vec3<Real>& v, const Vec3<Real>& random) const {
    const Real gaussian = max(log2(max(1.0F - random.x, 1e-8F)) * (-1 / log2_e), 0.0F);
    const Real y = gaussian * tail;
    const Real x = select(y < series_limit, gaussian * polynomial(y, 1.0F, 1 / 2.0F, 1 / 6.0F),
                          (exp2(y * log2_e) - 1.0F) * (1.0F / max(tail, 1e-20F)));
    const Vec2<Real> slope = on_unit_circle(random.y) * sqrt(x);
    return reflected(v, visible_cavity_normal({slope.x * alpha.x, slope.y * alpha.y}, v, random.z));
  }

  template <class Real>
  GLINTKIT_INLINE static Real pdf_over_ndf(const Directions<Real>& d) {
    return visible_cavity_share(d);
  }
};

}  // namespace glintkit::detail
