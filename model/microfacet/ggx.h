// The GGX distribution, anisotropic (Heitz 2014).
#pragma once

#include "model/microfacet/alpha.h"
#include "model/microfacet/sampling.h"

namespace glintkit::detail {

template <class Width>
struct GgxOf {
  AlphaOf<Width> alpha;

  template <class Real>
  GLINTKIT_INLINE Real ndf(const Vec3<Real>& h) const {
    return alpha.peak / square(alpha.stretched2(h) + square(h.z));
  }

  template <class Real>
  GLINTKIT_INLINE Real masking_length(const Vec3<Real>& w) const {
    return sqrt(alpha.projected2(w) + square(w.z));
  }

  /// Where the lobe is stretched to an alpha of 1, the reflections are uniform on a spherical cap
  /// (Dupuy and Benyoub 2023).
  template <class Real>
  GLINTKIT_INLINE Vec3<Real> sample(const Vec3<Real>& v, const Vec3<Real>& random) const {
    const Vec3<Real> view = normalize(Vec3<Real>{v.x * alpha.x, v.y * alpha.y, v.z});
    const Real depth = random.x * (1.0F + view.z);  // below the cap's pole
    const Vec2<Real> flat = on_unit_circle(random.y) * sqrt(max(depth * (2.0F - depth), 0.0F));
    return reflected(v,
                     normalize(Vec3<Real>{(flat.x + view.x) * alpha.x, (flat.y + view.y) * alpha.y,
                                          max(1.0F + view.z - depth, 0.0F)}));
  }

  template <class Real>
  GLINTKIT_INLINE Real pdf_over_ndf(const Directions<Real>& d) const {
    return 0.5F / (d.v.z + masking_length(d.v));
  }
};
using Ggx = GgxOf<float>;

}  // namespace glintkit::detail
