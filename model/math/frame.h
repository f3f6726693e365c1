#pragma once

#include "model/math/vector.h"

namespace glintkit::detail {

/// Three unit axes, with z the normal.
template <class Real>
struct TangentFrame {
  Vec3<Real> x, y, z;

  /// Its x is as near to the outer x as it can be. The normal must not lie along that.
  GLINTKIT_INLINE static TangentFrame about(const Vec3<Real>& normal) {
    const Vec3<Real> y = normalize(Vec3<Real>{0.0F, normal.z, -normal.y});
    return {cross(y, normal), y, normal};
  }

  /// Turned about the normal, so that x lies along `axis`.
  GLINTKIT_INLINE TangentFrame along(const Vec2<Real>& axis) const {
    return {x * axis.x + y * axis.y, y * axis.x - x * axis.y, z};
  }

  GLINTKIT_INLINE Vec3<Real> inside(const Vec3<Real>& w) const {
    return {dot(w, x), dot(w, y), dot(w, z)};
  }
  GLINTKIT_INLINE Vec3<Real> outside(const Vec3<Real>& w) const {
    return x * w.x + y * w.y + z * w.z;
  }
};

}  // namespace glintkit::detail
