// The bottom of a material: a specular lobe over a diffuse base.
#pragma once

#include "model/microfacet/microfacets.h"

namespace glintkit::detail {

GLINTKIT_INLINE constexpr Masking own_masking(Workflow workflow) {
  return workflow == Workflow::default_lit     ? Masking::smith_approximate
         : workflow == Workflow::cook_torrance ? Masking::schlick_ggx
                                               : Masking::smith;
}

/// The BRDF is other_lobes + ndf_weight * D, so that every kernel can find D in its own way.
template <class Real>
struct BrdfTerms {
  Vec3<Real> other_lobes, ndf_weight;

  GLINTKIT_INLINE Vec3<Real> brdf(const Vec3<Real>& ndf) const {
    return other_lobes + ndf_weight * ndf;
  }
};

template <class Real>
struct BaseLayer {
  Workflow workflow;
  Masking masking;
  Vec3<Real> diffuse, f0, f90;

  GLINTKIT_INLINE Vec3<Real> fresnel(Real weight) const {
    return workflow == Workflow::paint ? f0 : f0 + (f90 - f0) * weight;
  }

  /// Default lit shades a view from below as one from above, since normal maps give such views.
  GLINTKIT_INLINE Vec3<Real> as_shaded(const Vec3<Real>& v) const {
    return {v.x, v.y, workflow == Workflow::default_lit ? min(abs(v.z) + 1e-5F, 1.0F) : v.z};
  }

  /// For a view as shaded. `visibility` is the specular lobe's G / (4 lz vz). Energy compensation
  /// replaces Cook-Torrance's own ways to limit energy.
  GLINTKIT_INLINE BrdfTerms<Real> terms(const Directions<Real>& d, Real visibility,
                                        bool is_compensated) const {
    const Vec3<Real> reflectance = fresnel(schlick_weight(d.l_dot_h));
    Vec3<Real> lambert = diffuse * Real(1 / pi);
    if (workflow == Workflow::cook_torrance && !is_compensated) {
      lambert = lambert * (grey<Real>(1.0F) - reflectance);
      if (masking != Masking::v_cavity) {  // the textbook's floor under 4 lz vz
        visibility = visibility * min(4000.0F * d.l.z * d.v.z, 1.0F);
      }
    }
    return {lambert, reflectance * visibility};
  }
};

}  // namespace glintkit::detail
