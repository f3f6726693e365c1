// A sphere or a plane before a pinhole camera. x is right, y up, and the camera lies along z.
#pragma once

#include "model/math/frame.h"
#include "model/microfacet/directions.h"

namespace glintkit::detail {

template <class Real>
struct Hit {
  Vec3<Real> point, dx, dy;  // and how it moves from pixel to pixel
  TangentFrame<Real> frame;
  Vec2<Real> uv;
  Footprint<Real> footprint;
  Real coverage;  // the share of the ray's square that the solid fills
};

/// The sphere has radius 1, and both solids are centred on the origin and on the UV (1/2, 1/2).
struct Studio {
  Solid solid;
  Vec2<float> centre;  // of the image, in pixels
  float pixel;         // its size, one unit from the camera
  float distance;      // of the camera
  Vec2<float> tilt;    // the cosine and sine of the plane's, whose top recedes
  float uv_scale;      // UV units to a unit of length

  template <class Real>
  GLINTKIT_INLINE Vec3<Real> ray(Real x, Real y) const {
    return {(x - centre.x) * pixel, (centre.y - y) * pixel, -1.0F};
  }

  template <class Real>
  GLINTKIT_INLINE Vec3<Real> to_eye(const Vec3<Real>& point) const {
    return {-point.x, -point.y, distance - point.z};
  }

  /// On the sphere, u is longitude and v latitude.
  template <class Real>
  GLINTKIT_INLINE TangentFrame<Real> frame_at(const Vec3<Real>& point) const {
    if (solid == Solid::plane) {
      return {{1.0F, 0.0F, 0.0F}, {0.0F, tilt.x, -tilt.y}, {0.0F, tilt.y, tilt.x}};
    }
    const Vec3<Real> normal = normalize(point);
    const Vec3<Real> east = normalize(Vec3<Real>{normal.z, 0.0F, -normal.x});
    return {east, cross(normal, east), normal};
  }

  /// `side` is the width in pixels of the square that the ray stands for.
  template <class Real>
  GLINTKIT_INLINE Hit<Real> trace(const Vec3<Real>& ray, float side) const {
    Hit<Real> hit;
    Real parallel = 1.0F;  // the radius of the circle that u runs along
    if (solid == Solid::sphere) {
      meet_sphere(ray, side, hit);
      parallel = sqrt(square(hit.point.x) + square(hit.point.z) + 1e-12F);
      hit.uv = {angle_of(hit.point.z, hit.point.x), angle_of(parallel, hit.point.y)};
    } else {
      meet_plane(ray, hit);
      hit.uv = {hit.point.x, hit.point.y * tilt.x - hit.point.z * tilt.y};
    }
    hit.uv = {0.5F + hit.uv.x * uv_scale, 0.5F + hit.uv.y * uv_scale};
    hit.frame = frame_at(hit.point);
    // Ray differentials: the next pixel's ray, carried to the tangent plane.
    const Vec3<Real> to_point = to_eye(hit.point) * Real(-1.0F);
    const Real approach = min(dot(to_point, hit.frame.z), -1e-6F);
    const Real step = -to_point.z * pixel;
    hit.dx = (Vec3<Real>{1.0F, 0.0F, 0.0F} - to_point * (hit.frame.z.x / approach)) * step;
    hit.dy = (Vec3<Real>{0.0F, 1.0F, 0.0F} - to_point * (hit.frame.z.y / approach)) * -step;
    const auto in_uv = [&](const Vec3<Real>& move) {
      return Vec2<Real>{dot(move, hit.frame.x) / parallel, dot(move, hit.frame.y)} * Real(uv_scale);
    };
    hit.footprint = {in_uv(hit.dx), in_uv(hit.dy)};
    return hit;
  }

 private:
  /// A ray that grazes or misses the rim is shaded a quarter of its square inside it.
  template <class Real>
  GLINTKIT_INLINE void meet_sphere(const Vec3<Real>& ray, float side, Hit<Real>& hit) const {
    const Real off_axis2 = square(ray.x) + square(ray.y);
    const Real inverse_length2 = 1.0F / (1.0F + off_axis2);
    const Vec3<Real> nearest = Vec3<Real>{ray.x, ray.y, off_axis2} * (distance * inverse_length2);
    const Real miss = sqrt(dot(nearest, nearest));
    const Real square_side = (side * pixel * distance) * inverse_length2 * sqrt(inverse_length2);
    hit.coverage = clamp(0.5F + (1.0F - miss) / square_side, 0.0F, 1.0F);
    const Real kept = min(miss, max(1.0F - 0.25F * square_side, 0.0F));
    hit.point =
        nearest * (kept / max(miss, 1e-20F)) - ray * sqrt((1.0F - square(kept)) * inverse_length2);
  }

  template <class Real>
  GLINTKIT_INLINE void meet_plane(const Vec3<Real>& ray, Hit<Real>& hit) const {
    const Real approach = tilt.x - ray.y * tilt.y;
    const Real length = distance * tilt.x / max(approach, 1e-4F);
    hit.coverage = select(approach > 1e-4F, Real(1.0F), 0.0F);
    hit.point = {ray.x * length, ray.y * length, distance - length};
  }
};

}  // namespace glintkit::detail
