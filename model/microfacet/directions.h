// What a lobe is evaluated at.
#pragma once

#include <glintkit/terms.h>

#include "model/math/vector.h"

namespace glintkit::detail {

/// The patch of UV space that a pixel covers.
template <class Real>
struct Footprint {
  Vec2<Real> dx, dy;  // duv/dx and duv/dy
};

/// The same place within half a period of the origin. A non-finite UV goes to the origin.
template <class Real>
GLINTKIT_INLINE Vec2<Real> wrapped_uv(const Vec2<Real>& uv, float period, float per_period) {
  const auto wrapped = [&](Real x) {
    const Real near = x - period * rint(x * per_period);
    return select(near < period / 2, near, select(near > 0.0F, -near, 0.0F));
  };
  return {wrapped(uv.x), wrapped(uv.y)};
}

/// A light and a view as unit vectors in the tangent frame, with their half vector.
template <class Real>
struct Directions {
  Vec3<Real> l, v, h;
  Real l_dot_h;
  Real taint;
  Mask<Real> has_half;  // h exists and points out of the surface

  GLINTKIT_INLINE Mask<Real> defined(Quantity quantity) const {
    return quantity == Quantity::ndf ? has_half : has_half && l.z > 0.0F && v.z > 0.0F;
  }

  /// V-cavity masking over 4 lz vz, divided through so that grazing angles stay finite.
  GLINTKIT_INLINE Real v_cavity() const { return 0.25F * v_cavity_along(l) * v_cavity_along(v); }

  /// G1(w) / wz, for the light or the view.
  GLINTKIT_INLINE Real v_cavity_along(const Vec3<Real>& w) const {
    return min(1.0F / w.z, 2.0F * h.z / l_dot_h);
  }
};

template <class Real>
GLINTKIT_INLINE Directions<Real> directions(const Vec3<Real>& light, const Vec3<Real>& view) {
  const Vec3<Real> l = normalize(light);
  const Vec3<Real> v = normalize(view);
  const Vec3<Real> sum = l + v;
  const Real length2 = dot(sum, sum) + 1e-37F;
  const Real inverse_length = inverse_sqrt(length2);
  // |l + v| / 2 equals l.h, and is symmetric in l and v to the last bit.
  const Real l_dot_h = 0.5F * length2 * inverse_length;
  // The bound on sum.z keeps 1 / hz^4 and 1 / l.h finite.
  return {l, v, sum * inverse_length, l_dot_h, taint(light) + taint(view), sum.z > 1e-6F};
}

}  // namespace glintkit::detail
