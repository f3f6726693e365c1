// A specular lobe whose distribution and masking term are chosen at run time.
#pragma once

#include "model/fuzz.h"
#include "model/visible_normals.h"

namespace glintkit {

enum class Distribution : std::uint8_t { ggx, beckmann, fuzz };
enum class Masking : std::uint8_t { smith, smith_approximate, schlick_ggx, v_cavity };

/// The mean of a glint lobe is Beckmann with V-cavity masking.
template <class Real>
struct Microfacets {
  Distribution distribution;
  Masking masking;
  AlphaOf<Real> alpha;

  GLINTKIT_INLINE Real ndf(const Directions<Real>& d) const {
    const Real value = distribution == Distribution::ggx        ? GgxOf<Real>{alpha}.ndf(d.h)
                       : distribution == Distribution::beckmann ? BeckmannOf<Real>{alpha}.ndf(d.h)
                                                                : Fuzz<Real>{alpha.x}.ndf(d.h);
    return select(d.has_half, value, 0.0F);
  }

  /// wz (1 + 2 Lambda(w)), for every masking term but the V-cavity.
  GLINTKIT_INLINE Real masking_length(const Vec3<Real>& w) const {
    if (masking == Masking::smith) {
      return distribution == Distribution::ggx ? GgxOf<Real>{alpha}.masking_length(w)
                                               : BeckmannOf<Real>{alpha}.masking_length(w);
    }
    // Along the normal there is no azimuth, and the width does not matter.
    const Real width = sqrt(alpha.projected2(w) / (square(w.x) + square(w.y) + 1e-30F));
    const Real k = square(sqrt(width) + 1.0F) * 0.125F;
    return mix(w.z, Real(1.0F), masking == Masking::schlick_ggx ? 2.0F * k : width);
  }

  GLINTKIT_INLINE Real g1(const Vec3<Real>& w) const {
    return select(w.z > 0.0F, 2.0F * w.z / (w.z + masking_length(w)), 0.0F);
  }

  /// G / (4 lz vz)
  GLINTKIT_INLINE Real visibility(const Directions<Real>& d) const {
    Real value;
    if (distribution == Distribution::fuzz) {
      value = Fuzz<Real>{alpha.x}.visibility(d);
    } else if (masking == Masking::v_cavity) {
      value = d.v_cavity();
    } else if (masking == Masking::schlick_ggx) {
      value = 1.0F / ((d.l.z + masking_length(d.l)) * (d.v.z + masking_length(d.v)));
    } else {
      value = joint_smith(*this, d);
    }
    return select(d.defined(Quantity::brdf), value, 0.0F);
  }

  /// A light for a view above the horizon. The light may lie below it.
  GLINTKIT_INLINE Vec3<Real> sample(const Vec3<Real>& v, const Vec3<Real>& random) const {
    if (distribution == Distribution::ggx) {
      return reflected(v, visible_ggx_normal(alpha, v, random));
    }
    const Vec2<Real> slope = standard_slope(random);
    return reflected(v, visible_cavity_normal({slope.x * alpha.x, slope.y * alpha.y}, v, random.z));
  }

  /// The density of `sample` over D.
  GLINTKIT_INLINE Real sampled_share(const Directions<Real>& d) const {
    return select(
        d.has_half && d.v.z > 0.0F,
        distribution == Distribution::ggx ? visible_ggx_share(alpha, d) : visible_cavity_share(d),
        0.0F);
  }

  /// The directional albedo is F0 x + F90 y.
  GLINTKIT_INLINE Vec2<Real> split_albedo(const Vec3<Real>& v, int samples) const {
    Real whole = 0.0F;
    Real grazing = 0.0F;
    for (int i = 0; i < samples; ++i) {
      const Directions<Real> d = directions(sample(v, lattice_point<Real>(i, samples)), v);
      const Real weight = visibility(d) * d.l.z / max(sampled_share(d), 1e-30F);
      whole = whole + weight;
      grazing = grazing + weight * schlick_weight(d.l_dot_h);
    }
    return Vec2<Real>{whole - grazing, grazing} * Real(1 / static_cast<float>(samples));
  }
};

}  // namespace glintkit
