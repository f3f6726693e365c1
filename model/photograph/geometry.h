// A flat or curved sample under one light, as one photograph sees it.
#pragma once

#include "model/math/special.h"
#include "model/microfacet/directions.h"

namespace glintkit::detail {

/// Homogeneous: w = 1 is a point, and w = 0 a direction (a distant light, a telecentric lens).
struct Position {
  float x, y, z, w;

  bool operator==(const Position&) const = default;

  template <class Real>
  GLINTKIT_INLINE Vec3<Real> seen_from(const Vec2<Real>& uv) const {
    return {x - w * uv.x, y - w * uv.y, z};
  }
};

/// The quadric x X^2 + y Y^2 + z Z^2 + 2 Z = 0 about its apex: a plane, cylinder or sphere exactly.
struct Curvature {
  float x = 0, y = 0;  // one over each radius; positive bulges towards the camera
  Vec3<float> apex{0, 0, 0};

  bool operator==(const Curvature&) const = default;

  GLINTKIT_INLINE bool is_flat() const { return x == 0 && y == 0; }

  template <class Real>
  GLINTKIT_INLINE Vec3<Real> times(const Vec3<Real>& v) const {
    return {v.x * x, v.y * y, v.z * (abs(x) > abs(y) ? x : y)};
  }
};

/// Lengths are in UV units. y runs down the image, and z out of the sample.
struct Geometry {
  Vec3<float> u, v, w;  // the rows of the homography from pixel (x, y, 1) to the plane z = 0
  Position eye, light;
  float light_distance;  // at which the light's irradiance is 1
  Curvature curvature;

  bool operator==(const Geometry&) const = default;
};

template <class Real>
struct SurfacePoint {
  Vec2<Real> uv;
  Footprint<Real> footprint;
  Directions<Real> directions;
  Real irradiance;  // zero where the pixel misses a curved sample

  GLINTKIT_INLINE Real slope() const {
    return sqrt(square(directions.h.x) + square(directions.h.y)) / directions.h.z;
  }
};

/// Follows a pixel's ray on from the plane to a curved sample, and turns the light and the view
/// into the tangent frame there. A ray that misses gets its light from below.
template <class Real>
GLINTKIT_INLINE void bend(const Geometry& g, Vec2<Real>& uv, Footprint<Real>& footprint,
                          Vec3<Real>& to_light, Vec3<Real>& to_eye) {
  const Curvature& k = g.curvature;
  const Vec3<Real> start{uv.x - k.apex.x, uv.y - k.apex.y, -k.apex.z};
  const Real half_b = dot(k.times(start), to_eye) + to_eye.z;
  const Real c = dot(k.times(start), start) + 2.0F * start.z;
  const Real discriminant = square(half_b) - dot(k.times(to_eye), to_eye) * c;
  const Real t = -c / max(half_b + sqrt(max(discriminant, 0.0F)), 1e-6F);
  const Vec3<Real> point = start + to_eye * t;
  const Vec3<Real> normal = normalize(k.times(point) + Vec3<Real>{0.0F, 0.0F, 1.0F});
  const Vec3<Real> tangent = normalize(Vec3<Real>{normal.z, 0.0F, -normal.x});
  const Vec3<Real> bitangent{normal.y * tangent.z, normal.z * tangent.x - normal.x * tangent.z,
                             -normal.y * tangent.x};
  const auto local = [&](const Vec3<Real>& v) {
    return Vec3<Real>{dot(v, tangent), dot(v, bitangent), dot(v, normal)};
  };
  to_light = local(to_light + to_eye * (-g.light.w * t));
  to_light.z = select(discriminant > 0.0F, to_light.z, -abs(to_light.z));
  to_eye = local(to_eye);
  const auto onto_surface = [&](const Vec2<Real>& step) {
    const Vec3<Real> moved = local({step.x, step.y, 0.0F});
    const Real back = moved.z / max(to_eye.z, 1e-6F);
    return Vec2<Real>{moved.x - back * to_eye.x, moved.y - back * to_eye.y} * (1.0F - g.eye.w * t);
  };
  footprint = {onto_surface(footprint.dx), onto_surface(footprint.dy)};
  const auto arc = [](Real chord, float curvature) {  // the series of asin
    return chord * polynomial(square(chord * curvature), 1.0F, 1 / 6.0F, 3 / 40.0F, 15 / 336.0F);
  };
  uv = {k.apex.x + arc(point.x, k.x), k.apex.y + arc(point.y, k.y)};
}

/// The top left pixel has its centre at (0.5, 0.5).
template <class Real>
GLINTKIT_INLINE SurfacePoint<Real> surface_point(const Geometry& g, Real x, Real y) {
  const Real inverse_w = 1.0F / (g.w.x * x + g.w.y * y + g.w.z);
  Vec2<Real> uv =
      Vec2<Real>{g.u.x * x + g.u.y * y + g.u.z, g.v.x * x + g.v.y * y + g.v.z} * inverse_w;
  Footprint<Real> footprint{Vec2<Real>{g.u.x - uv.x * g.w.x, g.v.x - uv.y * g.w.x} * inverse_w,
                            Vec2<Real>{g.u.y - uv.x * g.w.y, g.v.y - uv.y * g.w.y} * inverse_w};
  Vec3<Real> to_light = g.light.seen_from(uv);
  Vec3<Real> to_eye = g.eye.seen_from(uv);
  if (!g.curvature.is_flat()) {
    bend(g, uv, footprint, to_light, to_eye);
  }
  const Directions<Real> d = directions(to_light, to_eye);
  const Real irradiance = max(d.l.z, 0.0F) * square(g.light_distance) / dot(to_light, to_light);
  return {uv, footprint, d, select(inverse_w > 0.0F, irradiance, 0.0F)};  // none past the horizon
}

}  // namespace glintkit::detail
