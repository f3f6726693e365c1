// A lobe's directional albedo, tabulated for energy compensation.
#pragma once

#include "model/microfacet/alpha.h"

namespace glintkit::detail {

template <class Real>
struct Albedo {
  Real whole;    // at F = 1
  Real grazing;  // the share of that which F90 weighs
};

/// An entry is two floats: log2 of the albedo over its `trend`, and its grazing share. An isotropic
/// table has the first two axes alone.
struct AlbedoTable {
  static constexpr int axes = 4;

  const std::uint32_t* entries;
  bool is_anisotropic;
  bool is_schlick;
  float correlation;  // of the lobe's two slopes

  /// The view, the larger roughness, how much smaller the other is, and the view's azimuth.
  GLINTKIT_INLINE static constexpr int extent(int axis) {
    return axis == 0 ? 64 : axis == 1 ? 41 : axis == 2 ? 9 : 11;
  }

  /// Smith's terms change over angles as small as alpha, and Schlick's over the whole range. This
  /// coordinate resolves both. `projected2` is as in Alpha.
  template <class Real>
  GLINTKIT_INLINE static Real view_coordinate(Real cosine, Real projected2) {
    return 0.5F *
           (cosine * inverse_sqrt(projected2 + square(cosine) + 1e-30F) + sqrt(sqrt(cosine)));
  }

  /// Schlick's masking takes a smooth lobe's albedo to zero at the horizon, faster than a table
  /// can follow.
  template <class Real>
  GLINTKIT_INLINE Real trend(Real cosine, Real projected2) const {
    const Real length = sqrt(projected2 + square(cosine) + 1e-12F);
    return is_schlick ? square(length / (length + 0.15F)) : Real(1.0F);
  }

  template <class Real>
  GLINTKIT_INLINE Albedo<Real> at(const AlphaOf<Real>& alpha, const Vec3<Real>& v) const {
    // Correlated slopes are an anisotropic lobe along other axes.
    const Real shared = correlation * alpha.x * alpha.y;
    const Real half_difference = 0.5F * (square(alpha.x) - square(alpha.y));
    const Real radius = sqrt(square(half_difference) + square(shared));
    const Real major2 = 0.5F * (square(alpha.x) + square(alpha.y)) + radius;
    const Real projected2 = alpha.projected2(v) + 2.0F * shared * v.x * v.y;
    const Real along_major =
        half_difference * (square(v.x) - square(v.y)) + 2.0F * shared * v.x * v.y;
    const Real azimuth_cosine2 =
        0.5F + 0.5F * along_major / (radius * (square(v.x) + square(v.y)) + 1e-30F);
    const Real coordinates[axes] = {view_coordinate(max(v.z, 0.0F), projected2), sqrt(sqrt(major2)),
                                    1.0F - sqrt(sqrt(max(1.0F - 2.0F * radius / major2, 0.0F))),
                                    sqrt(max(azimuth_cosine2, 0.0F))};
    const Vec2<Real> entry = is_anisotropic ? blended<axes>(coordinates, Real(0.0F))
                                            : blended<2>(coordinates, Real(0.0F));
    return {exp2(entry.x) * trend(v.z, projected2), entry.y};
  }

 private:
  /// Linear along the first `Axes` axes, from the slab `outer` of the others.
  template <int Axes, class Real>
  GLINTKIT_INLINE Vec2<Real> blended(const Real (&coordinates)[axes], Real outer) const {
    if constexpr (Axes == 0) {
      return {gather_float(entries, 0U, 2.0F * outer), gather_float(entries, 1U, 2.0F * outer)};
    } else {
      constexpr auto size = static_cast<float>(extent(Axes - 1));
      const Real position = clamp(coordinates[Axes - 1], 0.0F, 1.0F) * (size - 1);
      const Real lower = min(floor(position), size - 2);
      const Vec2<Real> a = blended<Axes - 1>(coordinates, outer * size + lower);
      const Vec2<Real> b = blended<Axes - 1>(coordinates, outer * size + lower + 1.0F);
      return {mix(a.x, b.x, position - lower), mix(a.y, b.y, position - lower)};
    }
  }
};

}  // namespace glintkit::detail
