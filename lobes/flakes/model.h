// The flakes lobe with one set of parameters. docs/flakes.md defines it.
#pragma once

#include "lobes/flakes/filter.h"
#include "model/microfacet/distribution.h"
#include "model/microfacet/tailed_slopes.h"

namespace glintkit::detail {

/// Width is float for a whole material, or the samples' number type where maps may give them.
template <class Width>
struct FlakesOf {
  /// An angular cell's side for a glint angle of 1 degree: the bump's support, 2 sqrt(1.8), in
  /// radians.
  static constexpr float cell_per_degree = 2.68328157F * pi / 180;

  Population population;
  TailedSlopes<Width> slopes;
  Width density, diameter, sparkle;
  Width angle2;  // the glint angle squared, in degrees

  /// A light of this angular radius turns the half vector by half as much.
  template <class Real>
  GLINTKIT_INLINE static Real angle2_of_light(Real radius_deg) {
    return 0.25F * square(radius_deg);
  }

  /// Likewise for a half vector that changes across the pixel. The bump's variance along an axis is
  /// 1.8 / 8 of the angle squared, and the pixel filter's 1 / 8 of its radius squared.
  template <class Real>
  GLINTKIT_INLINE static Real angle2_of_slopes(const Footprint<Real>& spread) {
    return (dot(spread.dx, spread.dx) + dot(spread.dy, spread.dy)) * (square(180 / pi) / 3.6F);
  }

  template <class Real>
  GLINTKIT_INLINE Real mean_ndf(const Directions<Real>& d) const {
    return select(d.has_half, slopes.ndf(d.h), 0.0F);
  }

  template <class Real, class Angle>
  GLINTKIT_INLINE FlakeLighting<Real> lighting(const Directions<Real>& d, Real mean,
                                               Angle own_angle2) const {
    const Real scale =
        inverse_sqrt((1.0F + max(d.h.z, 0.0F)) * (own_angle2 * (0.5F * square(cell_per_degree))));
    return {Vec2<Real>{d.h.x, d.h.y} * scale,
            mean * d.h.z * (density * own_angle2 * square(cell_per_degree))};
  }

  /// The factor on the mean lobe, from the flakes' own.
  template <class Real>
  GLINTKIT_INLINE HuedNdf<Real> with_smooth_share(const HuedNdf<Real>& factor,
                                                  Mask<Real> has_area) const {
    constexpr float largest = 1e12F;  // keeps D finite in the smallest footprint
    const Real share = select(has_area, Real(sparkle), 0.0F);
    const auto bounded = [&](Real x) { return clamp(x, -largest, largest) * share; };
    return {min(factor.plain, largest) * share + (1.0F - share),
            {bounded(factor.hued.x), bounded(factor.hued.y)}};
  }

  template <class Real>
  GLINTKIT_INLINE HuedNdf<Real> factor(const PixelEllipse<Real>& pixel, const Vec2<Real>& uv,
                                       const FlakeLighting<Real>& lit, bool with_hues) const {
    return with_smooth_share(flake_factor(population, pixel, lit, uv, with_hues), pixel.has_area);
  }

  /// From the factor to D, or to the BRDF with F = 1.
  template <class Real>
  GLINTKIT_INLINE static Real scale(Quantity quantity, const Directions<Real>& d, Real mean) {
    return select(d.defined(quantity), quantity == Quantity::brdf ? mean * d.v_cavity() : mean,
                  0.0F) +
           d.taint;
  }

  template <class Real>
  GLINTKIT_INLINE Real value(Quantity quantity, const Vec2<Real>& uv,
                             const Footprint<Real>& footprint, const Directions<Real>& d,
                             Width more_angle2 = 0.0F, const Vec2<float>& tint = {0, 0}) const {
    const PixelEllipse<Real> pixel(footprint, diameter);
    const Real mean = mean_ndf(d);
    const bool is_tinted = tint.x != 0 || tint.y != 0;
    const HuedNdf<Real> found =
        factor(pixel, uv, lighting(d, mean, angle2 + more_angle2), is_tinted);
    return (is_tinted ? found.channel({tint.x, tint.y}) : found.plain) * scale(quantity, d, mean) +
           (taint(uv) + pixel.taint);
  }
};
using FlakesModel = FlakesOf<float>;

/// D, or the BRDF with F = 1.
template <class Real>
GLINTKIT_INLINE Real flakes_value(const FlakesModel& flakes, Quantity quantity,
                                  const Vec2<Real>& uv, const Footprint<Real>& footprint,
                                  const Directions<Real>& d, float light_radius_deg = 0) {
  return flakes.value(quantity, uv, footprint, d, FlakesModel::angle2_of_light(light_radius_deg));
}

}  // namespace glintkit::detail
