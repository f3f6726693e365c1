// Smooth microfacet lobes, anisotropic, with exact height-correlated Smith masking (Heitz 2014).
#pragma once

#include "model/directions.h"
#include "model/special.h"

namespace glintkit {

/// Smaller alphas are raised to this, which keeps every peak finite in single precision.
inline constexpr float alpha_floor = 1e-4F;

/// Width is float for a whole material, or the samples' number type for a map.
template <class Width>
struct AlphaOf {
  Width x, y;
  Width inverse_x = 1.0F / x;
  Width inverse_y = 1.0F / y;
  Width peak = inverse_x * inverse_y / pi;  // of GGX and Beckmann alike

  bool operator==(const AlphaOf&) const = default;

  /// The squared width of the slope distribution along a direction, times sin^2 theta.
  template <class Real>
  GLINTKIT_INLINE Real projected2(const Vec3<Real>& w) const {
    return square(w.x * x) + square(w.y * y);
  }

  /// Written in hx and hy, since 1 - hz^2 cancels at the highlight.
  template <class Real>
  GLINTKIT_INLINE Real stretched2(const Vec3<Real>& h) const {
    return square(h.x * inverse_x) + square(h.y * inverse_y);
  }
};
using Alpha = AlphaOf<float>;

template <class Width>
struct GgxOf {
  AlphaOf<Width> alpha;

  template <class Real>
  GLINTKIT_INLINE Real ndf(const Vec3<Real>& h) const {
    return alpha.peak / square(alpha.stretched2(h) + square(h.z));
  }

  /// wz (1 + 2 Lambda(w))
  template <class Real>
  GLINTKIT_INLINE Real masking_length(const Vec3<Real>& w) const {
    return sqrt(alpha.projected2(w) + square(w.z));
  }
};
using Ggx = GgxOf<float>;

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
};
using Beckmann = BeckmannOf<float>;

/// G / (4 lz vz), from anything with a masking length.
template <class Lobe, class Real>
GLINTKIT_INLINE Real joint_smith(const Lobe& lobe, const Directions<Real>& d) {
  return 0.5F / (d.l.z * lobe.masking_length(d.v) + d.v.z * lobe.masking_length(d.l));
}

/// D, or the BRDF with F = 1.
template <class Lobe, class Real>
GLINTKIT_INLINE Real lobe_value(const Lobe& lobe, Quantity quantity, const Directions<Real>& d) {
  Real value = lobe.ndf(d.h);
  if (quantity == Quantity::brdf) {
    value = value * joint_smith(lobe, d);
  }
  return select(d.defined(quantity), value, 0.0F) + d.taint;
}

/// How far Fresnel's term has gone from F0 to F90.
template <class Real>
GLINTKIT_INLINE Real schlick_weight(Real cosine) {
  const Real x = max(1.0F - cosine, 0.0F);
  return square(square(x)) * x;
}

template <class Real>
GLINTKIT_INLINE Real schlick_fresnel(float f0, Real cosine) {
  return f0 + (1.0F - f0) * schlick_weight(cosine);
}

/// A smooth lobe as the kernels run it: one light and view in, one value for each channel out.
template <class Lobe, int Channels>
struct SmoothModel {
  static constexpr int channels = Channels;
  Lobe lobe;
  Quantity quantity;
  float f0[Channels];  // 1 for a distribution

  template <class Real>
  GLINTKIT_INLINE void evaluate(const Vec3<Real>& light, const Vec3<Real>& view,
                                Real (&result)[Channels]) const {
    const Directions<Real> d = directions(light, view);
    const Real value = lobe_value(lobe, quantity, d);
    for (int c = 0; c < Channels; ++c) {
      result[c] = value * schlick_fresnel(f0[c], d.l_dot_h);
    }
  }
};

}  // namespace glintkit
