// The sheen of cloth: the distribution of Estevez and Kulla 2017.
#pragma once

#include "model/microfacet/alpha.h"
#include "model/microfacet/sampling.h"

namespace glintkit::detail {

template <class Real>
struct FuzzOf {
  AlphaOf<Real> alpha;  // isotropic

  GLINTKIT_INLINE Real ndf(const Vec3<Real>& h) const {
    const Real sine2 = min(square(h.x) + square(h.y), 1.0F);
    return power() * (0.5F / pi) * exp2(log2(sine2) * 0.5F / alpha.x);
  }

  /// The albedo is greatest for a grazing view, and passes 1 below an alpha of 0.21. Dividing by
  /// that one number, and not by each view's albedo, keeps the lobe reciprocal.
  GLINTKIT_INLINE Real visibility(const Directions<Real>& d) const {
    // n / pi times Wallis's integral of order n, which this form exceeds by under 0.2% there.
    const Real grazing_albedo = power() * inverse_sqrt(pi * (2.0F * power() + 1.0F));
    return 0.25F / ((d.l.z + d.v.z - d.l.z * d.v.z) * max(grazing_albedo, 1.0F));
  }

  /// The lobe is so broad that the cosine serves for it.
  GLINTKIT_INLINE static Vec3<Real> sample(const Vec3<Real>& /*v*/, const Vec3<Real>& random) {
    return diffuse_light(random);
  }
  GLINTKIT_INLINE Real pdf_over_ndf(const Directions<Real>& d) const {
    return max(d.l.z, 0.0F) / max(pi * ndf(d.h), 1e-30F);
  }

 private:
  GLINTKIT_INLINE Real power() const { return 2.0F + 1.0F / alpha.x; }
};

}  // namespace glintkit::detail
