// A paint as the fit draws it: flakes over a diffuse base, under a smooth coat.
#pragma once

#include "model/material/layers.h"
#include "model/microfacet/beckmann.h"
#include "model/microfacet/distribution.h"
#include "model/photograph/geometry.h"

namespace glintkit::detail {

/// The glint lobe.
struct FlakeLobe {
  Alpha alpha{0.2F, 0.2F};
  Vec2<float> axis{1, 0};  // of alpha.x, as a unit vector in the tangent frame
  std::array<float, most_lobe_parameters> values{};  // as in LobeVariation
  Vec2<float> tint{0, 0};                            // of one colour channel: see Tints

  bool operator==(const FlakeLobe&) const = default;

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

/// The weights of a paint's three lobes, in the photograph's units, and the coat's width. They hold
/// along the normal, so that the coat's shading does not trade against them.
template <class Number>
struct PaintWeightsOf {
  static constexpr float coat_f0 = 0.04F;

  Number flake_brightness;
  Number diffuse;
  Number coat;  // its highlight's F0
  Number coat_alpha;
  Number ambient = 0;       // what it shows with the light off
  Number coat_shading = 0;  // 1 if a coat keeps grazing light from what lies under it

  bool operator==(const PaintWeightsOf&) const = default;

  /// As a grey material has them, whose coat takes some light even along the normal.
  template <class Real>
  GLINTKIT_INLINE Layers<Real> layers() const {
    const Number shaded = coat_shading * (Number(1) / square(1 - coat_f0));
    const Number gain = 1 - coat_shading + shaded;
    const Vec3<Real> flakes = grey<Real>(gain * flake_brightness);
    return {{Workflow::paint, Masking::v_cavity, grey<Real>(gain * diffuse), flakes, flakes},
            {coat * (Number(1) / coat_f0),
             shaded / gain,
             coat_alpha,
             coat_f0,
             {1, 1, 1},
             coat > 0,
             coat_shading > 0}};
  }

  /// `flakes` is the flake lobe's BRDF with F = 1, which has its visibility in it already.
  template <class Real>
  GLINTKIT_INLINE Real radiance(const SurfacePoint<Real>& point, Real flakes) const {
    const Real brdf = layers<Real>().terms(point.directions, 1.0F).brdf(grey(flakes)).x;
    return brdf * point.irradiance + ambient;
  }
};
using PaintWeights = PaintWeightsOf<float>;

}  // namespace glintkit::detail
