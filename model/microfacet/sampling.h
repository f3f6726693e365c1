// Importance sampling: each lobe draws a normal in proportion to how much of it the view sees.
#pragma once

#include "model/microfacet/directions.h"

namespace glintkit::detail {

template <class Real>
GLINTKIT_INLINE Vec3<Real> reflected(const Vec3<Real>& v, const Vec3<Real>& normal) {
  return normal * (2.0F * dot(v, normal)) - v;
}

/// A slope of the Beckmann lobe with an alpha of 1.
template <class Real>
GLINTKIT_INLINE Vec2<Real> standard_slope(const Vec3<Real>& random) {
  return on_unit_circle(random.y) *
         sqrt(max(log2(max(1.0F - random.x, 1e-8F)) * (-1 / log2_e), 0.0F));
}

/// One side of the V-cavity with this slope, by the area that the view sees (Heitz and d'Eon 2014).
template <class Real>
GLINTKIT_INLINE Vec3<Real> visible_cavity_normal(const Vec2<Real>& slope, const Vec3<Real>& v,
                                                 Real random) {
  const Real lean = slope.x * v.x + slope.y * v.y;
  const Real side = select(2.0F * v.z * random < v.z + lean, Real(1.0F), -1.0F);
  return normalize(Vec3<Real>{side * slope.x, side * slope.y, 1.0F});
}

/// The density of the lights that those normals give, over D.
template <class Real>
GLINTKIT_INLINE Real visible_cavity_share(const Directions<Real>& d) {
  return 0.25F * d.v_cavity_along(d.v);
}

/// Distributed as the cosine.
template <class Real>
GLINTKIT_INLINE Vec3<Real> diffuse_light(const Vec3<Real>& random) {
  const Vec2<Real> flat = on_unit_circle(random.y) * sqrt(random.x);
  return {flat.x, flat.y, sqrt(max(1.0F - random.x, 0.0F))};
}

/// Point i of `count` that fill the unit cube evenly.
template <class Real>
GLINTKIT_INLINE Vec3<Real> lattice_point(int i, int count) {
  const auto wrapped = [i](std::uint32_t step) {
    return static_cast<float>((static_cast<std::uint32_t>(i) * step) >> 8U) * 0x1p-24F;
  };
  // The golden ratio and the root of two, as fractions of 2^32.
  return {(static_cast<float>(i) + 0.5F) / static_cast<float>(count), wrapped(0x9E3779B9U),
          wrapped(0x6A09E667U)};
}

}  // namespace glintkit::detail
