// A paint as the fit draws it: flakes over a diffuse base, under a smooth coat.
#pragma once

#include "model/coat.h"
#include "model/geometry.h"

namespace glintkit {

/// The glint lobe.
struct Flakes {
  Alpha alpha{0.2F, 0.2F};
  Vec2<float> axis{1, 0};  // of alpha.x, as a unit vector in the tangent frame
  float log_density = 20;
  float relative_area = 1;
  float density_spread = 2;
  Vec2<float> tint{0, 0};  // of one colour channel: see TintedCells

  bool operator==(const Flakes&) const = default;

  /// In the lobe's own axes.
  template <class Real>
  GLINTKIT_INLINE Directions<Real> turned(Directions<Real> d) const {
    const auto turn = [this](const Vec3<Real>& w) { return turned_about_z(w, axis); };
    return {turn(d.l), turn(d.v), turn(d.h), d.l_dot_h, d.taint, d.has_half};
  }

  /// With the sparkle averaged out, at a relative area of 1.
  template <class Real>
  GLINTKIT_INLINE Real mean_brdf(const Directions<Real>& d) const {
    const Real value = Beckmann{alpha}.ndf(turned(d).h) * d.v_cavity();
    return select(d.defined(Quantity::brdf), value, 0.0F);
  }

  /// The mean over that of a lobe with another alpha.
  template <class Real>
  GLINTKIT_INLINE Real over_lobe_of(const Alpha& other, const Directions<Real>& d) const {
    const Vec3<Real> h = turned(d).h;
    const Real exponent = (alpha.stretched2(h) - other.stretched2(h)) / max(square(h.z), 1e-6F);
    return exp_minus(clamp(exponent, -20.0F, 20.0F)) * (alpha.peak / other.peak);
  }

  /// The slope of an isotropic lobe of the same area that is as far from its peak.
  template <class Real>
  GLINTKIT_INLINE Real round_slope(const Directions<Real>& d) const {
    return sqrt(alpha.stretched2(turned(d).h) * (alpha.x * alpha.y)) / d.h.z;
  }
};

/// The weights of a paint's three lobes, in the photograph's units, and the coat's width.
struct Paint {
  static constexpr float coat_f0 = 0.04F;

  float flake_brightness;
  float diffuse;
  float coat;
  Alpha coat_alpha;
  float ambient = 0;       // what it shows with the light off
  float coat_shading = 0;  // 1 if a coat keeps grazing light from what lies under it

  bool operator==(const Paint&) const = default;

  /// `flakes` is the flake lobe's BRDF, with F = 1.
  template <class Real>
  GLINTKIT_INLINE Real radiance(const SurfacePoint<Real>& point, Real flakes) const {
    Real brdf = flake_brightness * flakes + diffuse / pi;
    if (coat_shading > 0) {
      const Real passed = coat_transmission(coat_f0, point.directions) * (1 / square(1 - coat_f0));
      brdf = brdf * mix<Real>(1.0F, passed, coat_shading);
    }
    if (coat > 0) {
      brdf = brdf + (coat / coat_f0) * coat_brdf(coat_f0, coat_alpha, point.directions);
    }
    return brdf * point.irradiance + ambient;
  }
};

}  // namespace glintkit
