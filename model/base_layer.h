// The bottom of a material: a specular lobe over a diffuse base.
#pragma once

#include "model/microfacets.h"

namespace glintkit {

/// How the parameters give the diffuse colour and the specular reflectance.
enum class Workflow : std::uint8_t {
  default_lit,
  cook_torrance,
  paint,  // both are given outright, and the lobe has no Fresnel term
  lobe    // a bare lobe, whose colour is its F0
};

GLINTKIT_INLINE constexpr Masking own_masking(Workflow workflow) {
  return workflow == Workflow::default_lit     ? Masking::smith_approximate
         : workflow == Workflow::cook_torrance ? Masking::schlick_ggx
                                               : Masking::smith;
}

/// The BRDF is rest + gain * D, so that every kernel can find D in its own way.
template <class Real>
struct BrdfTerms {
  Vec3<Real> rest, gain;
};

template <class Real>
struct BaseLayer {
  Workflow workflow;
  Microfacets<Real> lobe;
  Vec3<Real> diffuse, f0, f90;

  GLINTKIT_INLINE Vec3<Real> fresnel(Real weight) const { return f0 + (f90 - f0) * weight; }

  /// Default lit shades a view from below as one from above, since normal maps give such views.
  GLINTKIT_INLINE Vec3<Real> as_shaded(const Vec3<Real>& v) const {
    return {v.x, v.y, workflow == Workflow::default_lit ? min(abs(v.z) + 1e-5F, 1.0F) : v.z};
  }

  /// For a view as shaded. Energy compensation replaces Cook-Torrance's own ways to limit energy.
  GLINTKIT_INLINE BrdfTerms<Real> terms(const Directions<Real>& d, bool is_compensated) const {
    const Vec3<Real> reflectance = fresnel(schlick_weight(d.l_dot_h));
    Real visibility = lobe.visibility(d);
    Vec3<Real> rest = diffuse * Real(1 / pi);
    if (workflow == Workflow::cook_torrance && !is_compensated) {
      rest = rest * (grey<Real>(1.0F) - reflectance);
      if (lobe.masking != Masking::v_cavity) {  // the textbook's floor under 4 lz vz
        visibility = visibility * min(4000.0F * d.l.z * d.v.z, 1.0F);
      }
    }
    return {rest, reflectance * visibility};
  }
};

/// A GGX material with no options and nothing on top, which the kernels of smooth lobes can run.
template <Workflow Kind>
struct BareModel {
  static constexpr int channels = 3;
  BaseLayer<float> given;

  template <class Real>
  GLINTKIT_INLINE void evaluate(const Vec3<Real>& light, const Vec3<Real>& view,
                                Real (&result)[channels]) const {
    const Alpha& alpha = given.lobe.alpha;
    const BaseLayer<Real> base{Kind,
                               {Distribution::ggx,
                                own_masking(Kind),
                                {alpha.x, alpha.y, alpha.inverse_x, alpha.inverse_y, alpha.peak}},
                               in_lanes<Real>(given.diffuse),
                               in_lanes<Real>(given.f0),
                               in_lanes<Real>(given.f90)};
    Directions<Real> d = directions(light, view);
    d.v = base.as_shaded(d.v);
    const BrdfTerms<Real> terms = base.terms(d, false);
    const Vec3<Real> value = terms.rest + terms.gain * base.lobe.ndf(d);
    put(select(d.l.z > 0.0F && d.v.z > 0.0F, value, grey<Real>(0.0F)) + grey(d.taint), result);
  }
};

}  // namespace glintkit
