// The flakes lobe as a NormalDistribution.
#pragma once

#include "lobes/flakes/one_by_one.h"
#include "model/material/parameters.h"

namespace glintkit::detail {

inline constexpr Field density_field = lobe_field(0), tail_field = lobe_field(1),
                       glint_angle_field = lobe_field(2), diameter_field = lobe_field(3),
                       sparkle_field = lobe_field(4), light_radius_field = lobe_field(5);

/// No flake near a UV can be found without its normal, so the sampler is that of the mean lobe.
template <class Real>
struct FlakesPatch {
  struct Sampler {};

  FlakesOf<Real> flakes;
  Vec2<Real> uv;
  PixelEllipse<Real> pixel;

  GLINTKIT_INLINE Real taint() const { return detail::taint(uv) + pixel.taint; }
  GLINTKIT_INLINE static Mask<Real> may_reflect(const Directions<Real>& d) { return d.has_half; }

  GLINTKIT_INLINE HuedNdf<Real> factor(const Directions<Real>& d,
                                       const NdfOptions<Real>& options) const {
    Real angle2 = flakes.angle2 + flakes.angle2_of_light(options.light_radius_deg);
    Real bad = taint();
    if (const Footprint<Real>* spread = options.slope_footprint) {
      angle2 = min(angle2 + flakes.angle2_of_slopes(*spread), 1e4F);
      bad = bad + detail::taint(spread->dx) + detail::taint(spread->dy);
    }
    HuedNdf<Real> found =
        flakes.factor(pixel, uv, flakes.lighting(d, flakes.mean_ndf(d), angle2), options.with_hues);
    found.plain = found.plain + bad;
    return found;
  }

  GLINTKIT_INLINE HuedNdf<Real> ndf(const Directions<Real>& d,
                                    const NdfOptions<Real>& options) const {
    return factor(d, options) * flakes.mean_ndf(d);
  }

  GLINTKIT_INLINE static Sampler sampler() { return {}; }
  GLINTKIT_INLINE Vec3<Real> sample(Sampler /*none*/, const Vec3<Real>& v,
                                    const Vec3<Real>& random) const {
    return flakes.slopes.sample(v, random);
  }
  GLINTKIT_INLINE Real pdf(Sampler /*none*/, const Directions<Real>& d, Real /*ndf*/) const {
    return select(can_be_sampled(d), flakes.slopes.ndf(d.h) * flakes.slopes.pdf_over_ndf(d), 0.0F);
  }
};

struct FlakesNormals : FlakesModel {
  using OneByOne = FlakesOneByOne;
  static constexpr bool has_glints = true;

  template <class Real>
  struct Local : FlakesOf<Real> {
    GLINTKIT_INLINE TailedSlopes<Real> mean() const { return this->slopes; }
    GLINTKIT_INLINE static float coverage() { return 1; }
    GLINTKIT_INLINE FlakesPatch<Real> patch(const Vec2<Real>& uv,
                                            const Footprint<Real>& footprint) const {
      return {*this, uv, {footprint, this->diameter}};
    }
  };

  template <class Real, class Reader>
  GLINTKIT_INLINE Local<Real> at(const AlphaOf<Real>& alpha, Reader& read) const {
    return {{population,
             {alpha, read.number(tail_field)},
             read.number(density_field),
             read.number(diameter_field),
             read.number(sparkle_field),
             square(read.number(glint_angle_field)) +
                 angle2_of_light(read.number(light_radius_field))}};
  }

  template <class Real>
  GLINTKIT_INLINE HuedNdf<Real> textured_ndf(const Vec2<Real>& uv, const Footprint<Real>& footprint,
                                             const Directions<Real>& d,
                                             const NdfOptions<Real>& options) const {
    const Real mean = mean_ndf(d);
    const Real with_light = angle2 + angle2_of_light(options.light_radius_deg);
    return factor<Real>({footprint, diameter}, uv, lighting(d, mean, with_light),
                        options.with_hues) *
           mean;
  }
};

}  // namespace glintkit::detail
