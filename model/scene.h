// A flat sample under one light, as one photograph sees it.
#pragma once

#include "model/glint.h"

namespace glintkit {

/// Homogeneous: w = 1 is a point, and w = 0 a direction (a distant light, a telecentric lens).
struct Position {
  float x, y, z, w;

  template <class Real>
  GLINTKIT_INLINE Vec3<Real> seen_from(const Vec2<Real>& uv) const {
    return {x - w * uv.x, y - w * uv.y, z};
  }
};

/// Lengths are in UV units, and the sample is the plane z = 0.
struct Geometry {
  Vec3<float> u, v, w;  // the rows of the homography from pixel (x, y, 1) to UV
  Position eye, light;
  float light_distance;  // at which the light's irradiance is 1
};

template <class Real>
struct SurfacePoint {
  Vec2<Real> uv;
  Footprint<Real> footprint;
  Directions<Real> directions;
  Real irradiance;

  GLINTKIT_INLINE Real slope() const {
    return sqrt(square(directions.h.x) + square(directions.h.y)) / directions.h.z;
  }
};

/// The top left pixel has its centre at (0.5, 0.5).
template <class Real>
GLINTKIT_INLINE SurfacePoint<Real> surface_point(const Geometry& g, Real x, Real y) {
  const Real inverse_w = 1.0F / (g.w.x * x + g.w.y * y + g.w.z);
  const Vec2<Real> uv =
      Vec2<Real>{g.u.x * x + g.u.y * y + g.u.z, g.v.x * x + g.v.y * y + g.v.z} * inverse_w;
  const Footprint<Real> footprint{
      Vec2<Real>{g.u.x - uv.x * g.w.x, g.v.x - uv.y * g.w.x} * inverse_w,
      Vec2<Real>{g.u.y - uv.x * g.w.y, g.v.y - uv.y * g.w.y} * inverse_w};
  const Vec3<Real> to_light = g.light.seen_from(uv);
  const Directions<Real> d = directions(to_light, g.eye.seen_from(uv));
  return {uv, footprint, d, max(d.l.z, 0.0F) * square(g.light_distance) / dot(to_light, to_light)};
}

/// The weights of a paint's three lobes, in the photograph's units, and the coat's width.
struct Paint {
  float flake_brightness;
  float diffuse;
  float coat;
  Alpha coat_alpha;

  /// `flakes` is the flake lobe's BRDF, with F = 1.
  template <class Real>
  GLINTKIT_INLINE Real radiance(const SurfacePoint<Real>& point, Real flakes) const {
    Real brdf = flake_brightness * flakes + diffuse / pi;
    if (coat > 0) {
      constexpr float f0 = 0.04F;
      brdf = brdf + (coat / f0) * schlick_fresnel(f0, point.directions.l_dot_h) *
                        lobe_value(Ggx{coat_alpha}, Quantity::brdf, point.directions);
    }
    return brdf * point.irradiance;
  }

  /// With the sparkle averaged out.
  template <class Real>
  GLINTKIT_INLINE Real mean_radiance(const SurfacePoint<Real>& point, const Alpha& alpha) const {
    return radiance(point, lobe_value(Beckmann{alpha}, Quantity::brdf, point.directions));
  }
};

}  // namespace glintkit
