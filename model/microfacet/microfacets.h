// A smooth distribution of normals with a masking term.
//
// `Slopes` is a type such as GgxOf, which has:
//   alpha
//   ndf(h)               D
//   masking_length(w)    wz (1 + 2 Lambda(w)), with Smith's Lambda
//   sample(v, random)    a light, which may lie below the horizon, for a view above it
//   pdf_over_ndf(d)      the density of that light, over D
//   visibility(d)        G / (4 lz vz), if it has a masking term of its own and no masking_length
#pragma once

#include "model/microfacet/fresnel.h"
#include "model/microfacet/sampling.h"

namespace glintkit::detail {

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

/// Where a sampler's density is not zero.
template <class Real>
GLINTKIT_INLINE Mask<Real> can_be_sampled(const Directions<Real>& d) {
  return d.has_half && d.v.z > 0.0F;
}

template <class Slopes, class Real>
struct Microfacets {
  Slopes slopes;
  Masking masking;

  GLINTKIT_INLINE Real ndf(const Directions<Real>& d) const {
    return select(d.has_half, slopes.ndf(d.h), 0.0F);
  }

  /// For every masking term but the V-cavity.
  GLINTKIT_INLINE Real masking_length(const Vec3<Real>& w) const {
    if constexpr (requires { slopes.masking_length(w); }) {
      if (masking == Masking::smith) {
        return slopes.masking_length(w);
      }
    }
    // Along the normal there is no azimuth, and the width does not matter.
    const Real width = sqrt(slopes.alpha.projected2(w) / (square(w.x) + square(w.y) + 1e-30F));
    const Real k = square(sqrt(width) + 1.0F) * 0.125F;
    return mix(w.z, Real(1.0F), masking == Masking::schlick_ggx ? 2.0F * k : width);
  }

  GLINTKIT_INLINE Real g1(const Vec3<Real>& w) const {
    return select(w.z > 0.0F, 2.0F * w.z / (w.z + masking_length(w)), 0.0F);
  }

  /// G / (4 lz vz)
  GLINTKIT_INLINE Real visibility(const Directions<Real>& d) const {
    Real value;
    if constexpr (requires { slopes.visibility(d); }) {
      value = slopes.visibility(d);
    } else if (masking == Masking::v_cavity) {
      value = d.v_cavity();
    } else if (masking == Masking::schlick_ggx) {
      value = 1.0F / ((d.l.z + masking_length(d.l)) * (d.v.z + masking_length(d.v)));
    } else {
      value = joint_smith(*this, d);
    }
    return select(d.defined(Quantity::brdf), value, 0.0F);
  }

  GLINTKIT_INLINE Real pdf_over_ndf(const Directions<Real>& d) const {
    return select(can_be_sampled(d), slopes.pdf_over_ndf(d), 0.0F);
  }

  /// The directional albedo is F0 x + F90 y.
  GLINTKIT_INLINE Vec2<Real> split_albedo(const Vec3<Real>& v, int samples) const {
    Real whole = 0.0F;
    Real grazing = 0.0F;
    for (int i = 0; i < samples; ++i) {
      const Directions<Real> d = directions(slopes.sample(v, lattice_point<Real>(i, samples)), v);
      const Real weight = visibility(d) * d.l.z / max(pdf_over_ndf(d), 1e-30F);
      whole = whole + weight;
      grazing = grazing + weight * schlick_weight(d.l_dot_h);
    }
    return Vec2<Real>{whole - grazing, grazing} * Real(1 / static_cast<float>(samples));
  }
};

}  // namespace glintkit::detail
