#pragma once

#include "model/math/number.h"

namespace glintkit::detail {

template <class Real>
struct Vec2 {
  Real x, y;

  bool operator==(const Vec2&) const = default;
};

template <class Real>
struct Vec3 {
  Real x, y, z;

  bool operator==(const Vec3&) const = default;
};

template <class Real>
GLINTKIT_INLINE Real dot(const Vec2<Real>& a, const Vec2<Real>& b) {
  return a.x * b.x + a.y * b.y;
}

template <class Real>
GLINTKIT_INLINE Real dot(const Vec3<Real>& a, const Vec3<Real>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class Real>
GLINTKIT_INLINE Vec2<Real> operator*(const Vec2<Real>& v, Real scale) {
  return {v.x * scale, v.y * scale};
}

template <class Real>
GLINTKIT_INLINE Vec3<Real> operator*(const Vec3<Real>& v, Real scale) {
  return {v.x * scale, v.y * scale, v.z * scale};
}

template <class Real>
GLINTKIT_INLINE Vec3<Real> operator+(const Vec3<Real>& a, const Vec3<Real>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class Real>
GLINTKIT_INLINE Vec3<Real> operator-(const Vec3<Real>& a, const Vec3<Real>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

/// Channel by channel.
template <class Real>
GLINTKIT_INLINE Vec3<Real> operator*(const Vec3<Real>& a, const Vec3<Real>& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

template <class Real>
GLINTKIT_INLINE Vec3<Real> cross(const Vec3<Real>& a, const Vec3<Real>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class Real>
GLINTKIT_INLINE Vec3<Real> grey(Real level) {
  return {level, level, level};
}

/// The same vector in every lane.
template <class Real>
GLINTKIT_INLINE Vec3<Real> in_lanes(const Vec3<float>& v) {
  return {v.x, v.y, v.z};
}

/// As seen from axes whose x lies along the unit vector (cosine, sine).
template <class Real, class Angle>
GLINTKIT_INLINE Vec2<Real> turned(const Vec2<Real>& v, Angle cosine, Angle sine) {
  return {v.x * cosine + v.y * sine, v.y * cosine - v.x * sine};
}

template <class Real>
GLINTKIT_INLINE Vec3<Real> select(Mask<Real> mask, const Vec3<Real>& a, const Vec3<Real>& b) {
  return {select(mask, a.x, b.x), select(mask, a.y, b.y), select(mask, a.z, b.z)};
}

template <class Real>
GLINTKIT_INLINE Vec2<Real> select(Mask<Real> mask, const Vec2<Real>& a, const Vec2<Real>& b) {
  return {select(mask, a.x, b.x), select(mask, a.y, b.y)};
}

/// At any number of turns from the x axis.
template <class Real>
GLINTKIT_INLINE Vec2<Real> on_unit_circle(Real turns) {
  Vec2<Real> point;
  cos_sin(2 * pi * (turns - rint(turns)), point.x, point.y);
  return point;
}

/// The zero vector stays zero.
template <class Real>
GLINTKIT_INLINE Vec3<Real> normalize(const Vec3<Real>& v) {
  return v * inverse_sqrt(dot(v, v) + 1e-37F);
}

/// Zero if every component is finite, else NaN. Added to a result, it marks that sample alone.
template <class Real>
GLINTKIT_INLINE Real taint(const Vec2<Real>& v) {
  return v.x * 0.0F + v.y * 0.0F;
}

template <class Real>
GLINTKIT_INLINE Real taint(const Vec3<Real>& v) {
  return v.x * 0.0F + v.y * 0.0F + v.z * 0.0F;
}

template <class Real>
GLINTKIT_INLINE void put(const Vec3<Real>& vector, Real* values) {
  values[0] = vector.x;
  values[1] = vector.y;
  values[2] = vector.z;
}

/// In the axes whose x lies along the unit vector `axis`.
template <class Real>
GLINTKIT_INLINE Vec3<Real> turned_about_z(const Vec3<Real>& w, const Vec2<float>& axis) {
  const Vec2<Real> flat = turned(Vec2<Real>{w.x, w.y}, axis.x, axis.y);
  return {flat.x, flat.y, w.z};
}

}  // namespace glintkit::detail
