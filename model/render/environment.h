// Light from all around: a latitude-longitude map, with y up and its middle towards -z.
#pragma once

#include "model/math/cumulative.h"
#include "model/math/special.h"
#include "model/render/texture.h"

namespace glintkit::detail {

struct EnvironmentView {
  TextureView map;
  TextureView density;        // of the draws, over the map's own square
  const std::uint32_t* sums;  // each row's running sums, and then those of the rows; all end at 1
  float turns;                // about y
  float intensity;

  /// Where a unit direction lies in the map.
  template <class Real>
  GLINTKIT_INLINE Vec2<Real> place_of(const Vec3<Real>& w) const {
    return {fraction_of(angle_of(-w.z, w.x) * (0.5F / pi) + (0.5F + turns)),
            angle_of(w.y, sqrt(square(w.x) + square(w.z))) * (1 / pi)};
  }

  template <class Real>
  GLINTKIT_INLINE Vec3<Real> radiance(const Vec2<Real>& place) const {
    Real rgb[3];
    map.read(between_poles(place), rgb, 3);
    return Vec3<Real>{rgb[0], rgb[1], rgb[2]} * Real(intensity);
  }

  template <class Real>
  GLINTKIT_INLINE Vec3<Real> sample(const Vec3<Real>& random) const {
    const Real y = rows<Real>().draw(random.x);
    const Real x = row(floor(y)).draw(random.y);
    const Real polar = abs(under_tent(y)) / map.height;
    const Vec2<Real> around = on_unit_circle(under_tent(x) / map.width - (0.5F + turns));
    const Vec2<Real> down = on_unit_circle(0.5F * min(polar, 2.0F - polar));
    return {down.y * around.y, down.x, -down.y * around.x};
  }

  template <class Real>
  GLINTKIT_INLINE Real pdf(const Vec3<Real>& w, const Vec2<Real>& place) const {
    Real value;
    density.read(between_poles(place), &value, 1);
    return value * (0.5F / (pi * pi)) * inverse_sqrt(square(w.x) + square(w.z) + 1e-12F);
  }

 private:
  /// One pole must not wrap around to the other.
  template <class Real>
  GLINTKIT_INLINE Vec2<Real> between_poles(const Vec2<Real>& place) const {
    const float edge = 0.5F / map.height;
    return {place.x, clamp(place.y, edge, 1 - edge)};
  }

  template <class Real>
  GLINTKIT_INLINE Cumulative<Real> row(Real y) const {
    return {sums, to_bits(y) * static_cast<std::uint32_t>(map.width), map.width};
  }
  template <class Real>
  GLINTKIT_INLINE Cumulative<Real> rows() const {
    return {sums, row(Real(map.height)).row, map.height};
  }
};

}  // namespace glintkit::detail
