// A light that comes from many directions: an environment, or a round lamp.
#pragma once

#include "model/math/frame.h"
#include "model/microfacet/sampling.h"
#include "model/render/environment.h"

namespace glintkit::detail {

template <class Real>
struct Arrival {
  Vec3<Real> radiance;
  Real pdf;
};

/// One of several round lights that together stand for an extended one.
template <class Real>
struct LightPart {
  Vec3<Real> direction;
  Real radius_deg;
  Vec3<Real> power;  // in proportion
};

template <class Real>
class ExtendedLight {
 public:
  GLINTKIT_INLINE explicit ExtendedLight(const EnvironmentView& environment)
      : environment_(environment) {}

  /// A lamp whose angular radius has this sine. It gives an irradiance of 1.
  GLINTKIT_INLINE void become_lamp(const Vec3<Real>& direction, Real sine) {
    is_lamp_ = true;
    axis_ = direction;
    sine_ = sine;
    depth_ = square(sine) / (1.0F + sqrt(1.0F - square(sine)));
  }

  GLINTKIT_INLINE Vec3<Real> sample(const Vec3<Real>& random) const {
    if (!is_lamp_) {
      return environment_.sample(random);
    }
    // The margin keeps rounding from putting a sample outside the lamp.
    const Real depth = 0.999F * random.x * depth_;
    const Vec2<Real> flat = on_unit_circle(random.y) * sqrt(depth * (2.0F - depth));
    const Vec3<Real> other =
        select(abs(axis_.x) < 0.5F, in_lanes<Real>({1, 0, 0}), in_lanes<Real>({0, 1, 0}));
    const Vec3<Real> side = normalize(cross(axis_, other));
    return TangentFrame<Real>{side, cross(axis_, side), axis_}.outside(
        {flat.x, flat.y, 1.0F - depth});
  }

  /// From a unit direction.
  GLINTKIT_INLINE Arrival<Real> arrival(const Vec3<Real>& w) const {
    if (!is_lamp_) {
      const Vec2<Real> place = environment_.place_of(w);
      return {environment_.radiance(place), environment_.pdf(w, place)};
    }
    const Mask<Real> is_inside = dot(w - axis_, w - axis_) <= 2.0F * depth_;
    return {grey(select(is_inside, (1 / pi) / square(sine_), 0.0F)),
            select(is_inside, (0.5F / pi) / depth_, 0.0F)};
  }

  /// A lamp is one part, and an environment one for each of its samples.
  GLINTKIT_INLINE int parts(int samples) const { return is_lamp_ ? 1 : samples; }

  /// The parts are the same for every pixel, so a flake that covers several is lit in all or none.
  GLINTKIT_INLINE LightPart<Real> part(int n, int count) const {
    if (is_lamp_) {
      return {axis_, angle_of(1.0F - depth_, sine_) * (180 / pi), grey<Real>(1.0F)};
    }
    const Vec3<Real> direction = sample(lattice_point<Real>(n, count));
    const auto [radiance, pdf] = arrival(direction);
    const Real solid_angle = 1.0F / (pdf * static_cast<float>(count) + 1e-20F);
    return {direction, min(sqrt(solid_angle * (1 / pi)) * (180 / pi), 45.0F),
            radiance * solid_angle};
  }

 private:
  const EnvironmentView& environment_;
  bool is_lamp_ = false;
  Vec3<Real> axis_{};
  Real sine_{}, depth_{};  // depth is 1 less the radius's cosine
};

}  // namespace glintkit::detail
