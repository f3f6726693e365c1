// Light from all around: a latitude-longitude map, with y up and its middle towards -z.
#pragma once

#include "model/cumulative.h"
#include "model/special.h"
#include "model/texture.h"

namespace glintkit {

struct EnvironmentView {
  TextureView map;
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
    const float edge = 0.5F / map.height;  // one pole must not wrap around to the other
    Real rgb[3];
    map.read(Vec2<Real>{place.x, clamp(place.y, edge, 1 - edge)}, rgb, 3);
    return Vec3<Real>{rgb[0], rgb[1], rgb[2]} * Real(intensity);
  }

  template <class Real>
  GLINTKIT_INLINE Vec3<Real> sample(const Vec3<Real>& random) const {
    const Real y = rows<Real>().draw(random.x);
    const Real x = row(floor(y)).draw(random.y);
    const Vec2<Real> around = on_unit_circle(x / map.width - (0.5F + turns));
    const Vec2<Real> down = on_unit_circle(0.5F * y / map.height);
    return {down.y * around.y, down.x, -down.y * around.x};
  }

  template <class Real>
  GLINTKIT_INLINE Real pdf(const Vec3<Real>& w, const Vec2<Real>& place) const {
    const Real x = clamp(floor(place.x * map.width), 0.0F, map.width - 1);
    const Real y = clamp(floor(place.y * map.height), 0.0F, map.height - 1);
    return rows<Real>().weight(y) * row(y).weight(x) * (map.width * map.height / (2 * pi * pi)) *
           inverse_sqrt(square(w.x) + square(w.z) + 1e-12F);
  }

 private:
  template <class Real>
  GLINTKIT_INLINE Cumulative<Real> row(Real y) const {
    return {sums, to_bits(y) * static_cast<std::uint32_t>(map.width), map.width};
  }
  template <class Real>
  GLINTKIT_INLINE Cumulative<Real> rows() const {
    return {sums, row(Real(map.height)).row, map.height};
  }
};

}  // namespace glintkit
