// The light that a surface sends to the eye.
#pragma once

#include "model/material/surface.h"
#include "model/render/environment.h"
#include "model/render/studio.h"

namespace glintkit::detail {

/// One view of one place on a solid.
template <class Normals, class Real>
class ShadingPoint {
 public:
  /// `to_eye` lies outside the hit's frame.
  GLINTKIT_INLINE ShadingPoint(const Surface<Normals, Real>& surface, const Hit<Real>& hit,
                               const Vec3<Real>& to_eye)
      : surface_(surface),
        patch_(surface.patch(hit.uv, hit.footprint)),
        frame_(hit.frame),
        v_(inside(normalize(to_eye))),
        energy_(surface.energy(v_)),
        is_seen_(hit.coverage > 0.0F) {}

  GLINTKIT_INLINE Directions<Real> towards(const Vec3<Real>& light) const {
    return directions(inside(light), v_);
  }

  /// The radiance for an irradiance of 1 from `d.l`.
  GLINTKIT_INLINE Vec3<Real> under_lamp(const Directions<Real>& d,
                                        const Footprint<Real>* slope_footprint) const {
    const BrdfTerms<Real> terms = surface_.terms(d, energy_);
    return terms.brdf(surface_.rgb(ndf(d, slope_footprint))) * max(d.l.z, 0.0F);
  }

  /// Multiple importance sampling with the balance heuristic. The specular lobe shares its samples
  /// with the map alone, which saves finding D for the others.
  GLINTKIT_INLINE Vec3<Real> under(const EnvironmentView& environment, int samples,
                                   const Vec3<Real>& shift) const {
    const auto sampler = patch_.sampler();
    const auto coat = surface_.coat().lobe();
    const bool has_coat = surface_.coat().reflects;
    Vec3<Real> sum = grey<Real>(0.0F);
    for (int n = 0; n < samples * (has_coat ? 4 : 3); ++n) {
      const auto strategy = static_cast<Strategy>(n / samples);
      const Vec3<Real> point = lattice_point<Real>(n % samples, samples) + shift;
      const Vec3<Real> random{fraction_of(point.x), fraction_of(point.y), fraction_of(point.z)};
      const Vec3<Real> light = strategy == Strategy::map
                                   ? environment.sample(random)
                                   : outside(sample(strategy, sampler, random));
      const Directions<Real> d = towards(light);
      const BrdfTerms<Real> terms = surface_.terms(d, energy_);
      const Vec2<Real> place = environment.place_of(light);
      const Real map_pdf = environment.pdf(light, place) + 1e-20F;
      Vec3<Real> weight = grey<Real>(0.0F);
      if (strategy != Strategy::specular) {
        const Real diffuse_pdf = max(d.l.z, 0.0F) * (1 / pi);
        const Real coat_pdf = has_coat ? coat.ndf(d) * coat.pdf_over_ndf(d) : Real(0.0F);
        weight = terms.other_lobes * (1.0F / (map_pdf + diffuse_pdf + coat_pdf));
      }
      if (strategy == Strategy::map || strategy == Strategy::specular) {
        const HuedNdf<Real> found = ndf(d, nullptr);
        const Real pdf = patch_.pdf(sampler, d, found.plain);
        weight = weight + terms.ndf_weight * surface_.rgb(found) * (1.0F / (map_pdf + pdf));
      }
      sum = sum + weight * environment.radiance(place) * max(d.l.z, 0.0F);
    }
    return sum * Real(1 / static_cast<float>(samples));
  }

 private:
  enum class Strategy : std::uint8_t { map, specular, diffuse, coat };

  GLINTKIT_INLINE Vec3<Real> inside(const Vec3<Real>& w) const {
    return surface_.inside(frame_.inside(w));
  }
  GLINTKIT_INLINE Vec3<Real> outside(const Vec3<Real>& w) const {
    return frame_.outside(surface_.outside(w));
  }

  template <class Sampler>
  GLINTKIT_INLINE Vec3<Real> sample(Strategy strategy, const Sampler& sampler,
                                    const Vec3<Real>& random) const {
    if (strategy == Strategy::diffuse) {
      return diffuse_light(random);
    }
    const Vec3<Real> light = strategy == Strategy::coat
                                 ? surface_.coat().lobe().slopes.sample(v_, random)
                                 : patch_.sample(sampler, v_, random);
    return select(v_.z > 0.0F, light, grey<Real>(0.0F));
  }

  GLINTKIT_INLINE HuedNdf<Real> ndf(const Directions<Real>& d,
                                    const Footprint<Real>* slope_footprint) const {
    if constexpr (!Normals::has_glints) {
      return patch_.ndf(d, {});
    }
    const Mask<Real> needed = is_seen_ && d.l.z > 0.0F && patch_.may_reflect(d);
    const HuedNdf<Real> none{0.0F, {0.0F, 0.0F}};
    if (!any(needed)) {
      return none;
    }
    const HuedNdf<Real> found = patch_.ndf(d, {surface_.has_tint(), slope_footprint});
    return {select(needed, found.plain, none.plain), select(needed, found.hued, none.hued)};
  }

  const Surface<Normals, Real>& surface_;
  decltype(surface_.patch({}, {})) patch_;
  const TangentFrame<Real>& frame_;
  Vec3<Real> v_;
  LobeEnergy<Real> energy_;
  Mask<Real> is_seen_;
};

}  // namespace glintkit::detail
