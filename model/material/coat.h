// A smooth clear coat: a GGX highlight, over layers that get only the light which crosses it twice.
#pragma once

#include "model/material/base_layer.h"
#include "model/microfacet/ggx.h"

namespace glintkit::detail {

template <class Real>
struct Coat {
  Real weight;   // of the highlight
  Real shading;  // how far the layers below are dimmed
  Real alpha;
  float f0;
  Vec3<float> color;
  bool reflects, shades;  // false where the weight, or the shading, is zero in every lane

  GLINTKIT_INLINE Microfacets<GgxOf<Real>, Real> lobe() const {
    return {{{alpha, alpha}}, Masking::smith};
  }

  GLINTKIT_INLINE BrdfTerms<Real> over(BrdfTerms<Real> below, const Directions<Real>& d) const {
    if (shades) {
      const Real in_and_out =
          (1.0F - schlick_fresnel(f0, d.l.z)) * (1.0F - schlick_fresnel(f0, d.v.z));
      const Real passed = mix(Real(1.0F), in_and_out, shading);
      below = {below.other_lobes * passed, below.ndf_weight * passed};
    }
    if (reflects) {
      const Real highlight =
          schlick_fresnel(f0, d.l_dot_h) * lobe_value(lobe().slopes, Quantity::brdf, d);
      below.other_lobes = below.other_lobes + in_lanes<Real>(color) * (weight * highlight);
    }
    return below;
  }
};

}  // namespace glintkit::detail
