// A smooth clear coat.
#pragma once

#include "model/smooth_lobes.h"

namespace glintkit {

GLINTKIT_INLINE float f0_of_index(float index) { return square((index - 1) / (index + 1)); }

template <class Width, class Real>
GLINTKIT_INLINE Real coat_brdf(float f0, const AlphaOf<Width>& alpha, const Directions<Real>& d) {
  return schlick_fresnel(f0, d.l_dot_h) * lobe_value(GgxOf<Width>{alpha}, Quantity::brdf, d);
}

/// The share of light that gets in, and out again.
template <class Real>
GLINTKIT_INLINE Real coat_transmission(float f0, const Directions<Real>& d) {
  return (1.0F - schlick_fresnel(f0, d.l.z)) * (1.0F - schlick_fresnel(f0, d.v.z));
}

}  // namespace glintkit
