// A paint as the fit draws it: flakes over a diffuse base, under a smooth coat.
#pragma once

#include "model/material/layers.h"
#include "model/microfacet/tailed_slopes.h"
#include "model/photograph/geometry.h"

namespace glintkit::detail {

/// The flakes' lobe, with the sparkle averaged out.
struct MeanLobe {
  Alpha alpha{0.2F, 0.2F};
  float tail = 0;
  Vec2<float> axis{1, 0};  // of alpha.x, as a unit vector in the tangent frame
  /// Of a flat coat that refracts the light and the view. At 1 the slopes are those that appear.
  float index = 1;

  bool operator==(const MeanLobe&) const = default;

  /// As the flakes meet them: inside the coat, and in the lobe's own axes.
  template <class Real>
  GLINTKIT_INLINE Directions<Real> met(Directions<Real> d) const {
    if (index != 1) {
      const auto refracted = [this](const Vec3<Real>& w) {
        const Vec2<Real> across = Vec2<Real>{w.x, w.y} * Real(1 / index);
        return Vec3<Real>{across.x, across.y, sqrt(1.0F - dot(across, across))};
      };
      d = directions(refracted(d.l), refracted(d.v));
    }
    const auto turn = [this](const Vec3<Real>& w) { return turned_about_z(w, axis); };
    return {turn(d.l), turn(d.v), turn(d.h), d.l_dot_h, d.taint, d.has_half};
  }

  template <class Real>
  GLINTKIT_INLINE Real ndf(const Directions<Real>& met) const {
    return select(met.has_half, TailedSlopes<float>{alpha, tail}.ndf(met.h), 0.0F);
  }

  template <class Real>
  GLINTKIT_INLINE Real visibility(const Directions<Real>& met) const {
    return select(met.defined(Quantity::brdf), met.v_cavity() * (1 / square(index)), 0.0F);
  }
};

inline constexpr float coat_f0 = 0.04F;

/// A fit's weights hold along the normal, so that the coat's shading does not trade against them. A
/// material's coat takes some light even there.
template <class Number>
struct MaterialShading {
  Number gain;     // from the fit's weights under the coat to the material's
  Number shading;  // as the material has it

  GLINTKIT_INLINE explicit MaterialShading(Number coat_shading) {
    const Number shaded = coat_shading * (Number(1) / square(1 - coat_f0));
    gain = 1 - coat_shading + shaded;
    shading = shaded / gain;
  }
};

/// Its radiance at one point is other_lobes + ndf_weight * D.
template <class Real>
struct ShadedPaint {
  BrdfTerms<Real> terms;
  Real mean_ndf;
};

/// The weights are in the photograph's units.
struct Paint {
  MeanLobe lobe;
  Vec3<float> flakes, diffuse;
  Vec3<float> ambient{0, 0, 0};  // what it shows with the light off
  Vec3<float> coat_color{1, 1, 1};
  float coat = 0;  // 1 for a highlight whose F0 is coat_f0
  float coat_alpha = 0.02F;
  float coat_shading = 0;  // 1 if a coat keeps grazing light from what lies under it

  bool operator==(const Paint&) const = default;

  template <class Real>
  GLINTKIT_INLINE ShadedPaint<Real> shaded(const SurfacePoint<Real>& point) const {
    const auto [gain, shading] = MaterialShading<float>(coat_shading);
    const Vec3<Real> f0 = in_lanes<Real>(flakes * gain);
    const Layers<Real> layers{
        {Workflow::paint, Masking::v_cavity, in_lanes<Real>(diffuse * gain), f0, f0},
        {coat, shading, coat_alpha, coat_f0, coat_color, coat > 0, coat_shading > 0}};
    const Directions<Real> met = lobe.met(point.directions);
    const BrdfTerms<Real> brdf = layers.terms(point.directions, lobe.visibility(met));
    return {{brdf.other_lobes * point.irradiance + in_lanes<Real>(ambient),
             brdf.ndf_weight * point.irradiance},
            lobe.ndf(met)};
  }
};

}  // namespace glintkit::detail
