// The light that a surface sends to the eye.
#pragma once

#include "model/environment.h"
#include "model/surface.h"

namespace glintkit {

/// One view of one place. Glints says whether the specular lobe has them.
template <bool Glints, class Real>
class Viewed {
 public:
  /// `frame` is the solid's, and `to_eye` lies outside it.
  GLINTKIT_INLINE Viewed(const Surface<Real>& surface, const GlintPatch<Real>& patch,
                         const TangentFrame<Real>& frame, const Vec3<Real>& to_eye,
                         Mask<Real> is_seen)
      : surface_(surface),
        patch_(patch),
        frame_(frame),
        v_(inside(normalize(to_eye))),
        energy_(surface.energy(v_)),
        is_seen_(is_seen) {}

  GLINTKIT_INLINE Directions<Real> towards(const Vec3<Real>& light) const {
    return directions(inside(light), v_);
  }

  /// The radiance for an irradiance of 1 from `d.l`.
  GLINTKIT_INLINE Vec3<Real> under_lamp(const Directions<Real>& d,
                                        const Footprint<Real>* slope_footprint) const {
    const BrdfTerms<Real> terms = surface_.terms(d, energy_);
    return (terms.rest + terms.gain * ndf(d, slope_footprint).rgb(surface_.tints())) *
           max(d.l.z, 0.0F);
  }

  /// Multiple importance sampling with the balance heuristic. The specular lobe shares its samples
  /// with the map alone, which saves walking the cells for the others.
  GLINTKIT_INLINE Vec3<Real> under(const EnvironmentView& environment, int samples,
                                   const Vec3<Real>& shift) const {
    PatchMass<Real> mass{{0.0F, 0.0F}, 1.0F};
    if constexpr (Glints) {
      mass = patch_.mass();
    }
    const Microfacets<Real> coat = surface_.coat_lobe();
    const int strategies = surface_.has_coat() ? 4 : 3;
    Vec3<Real> sum = grey<Real>(0.0F);
    for (int n = 0; n < samples * strategies; ++n) {
      const auto strategy = static_cast<Strategy>(n / samples);
      const Vec3<Real> point = lattice_point<Real>(n % samples, samples) + shift;
      const Vec3<Real> random{fraction_of(point.x), fraction_of(point.y), fraction_of(point.z)};
      const Vec3<Real> light = strategy == Strategy::map ? environment.sample(random)
                                                         : outside(sample(strategy, mass, random));
      const Directions<Real> d = towards(light);
      const BrdfTerms<Real> terms = surface_.terms(d, energy_);
      const Vec2<Real> place = environment.place_of(light);
      const Real map_pdf = environment.pdf(light, place) + 1e-20F;
      const Real diffuse_pdf = max(d.l.z, 0.0F) * (1 / pi);
      Vec3<Real> weight = grey<Real>(0.0F);
      if (strategy != Strategy::specular) {
        const Real coat_pdf =
            surface_.has_coat() ? coat.ndf(d) * coat.sampled_share(d) : Real(0.0F);
        weight = terms.rest * (1.0F / (map_pdf + diffuse_pdf + coat_pdf));
      }
      if (strategy == Strategy::map || strategy == Strategy::specular) {
        const HuedNdf<Real> found = ndf(d, nullptr);
        const Real pdf =
            is_fuzz() ? diffuse_pdf
                      : found.plain * surface_.lobe().sampled_share(d) / max(mass.total, 1e-20F);
        weight = weight + terms.gain * found.rgb(surface_.tints()) * (1.0F / (map_pdf + pdf));
      }
      sum = sum + weight * environment.radiance(place) * max(d.l.z, 0.0F);
    }
    return sum * Real(1 / static_cast<float>(samples));
  }

 private:
  enum class Strategy : std::uint8_t { map, specular, diffuse, coat };

  /// A bare fuzz lobe is broad, and has no sampler of its own.
  GLINTKIT_INLINE bool is_fuzz() const {
    return !Glints && surface_.lobe().distribution == Distribution::fuzz;
  }

  GLINTKIT_INLINE Vec3<Real> inside(const Vec3<Real>& w) const {
    return surface_.inside(frame_.inside(w));
  }
  GLINTKIT_INLINE Vec3<Real> outside(const Vec3<Real>& w) const {
    return frame_.outside(surface_.outside(w));
  }

  GLINTKIT_INLINE Vec3<Real> sample(Strategy strategy, const PatchMass<Real>& mass,
                                    const Vec3<Real>& random) const {
    if (strategy == Strategy::diffuse || is_fuzz()) {
      return diffuse_light(random);
    }
    const Microfacets<Real> smooth =
        strategy == Strategy::coat ? surface_.coat_lobe() : surface_.lobe();
    const Vec3<Real> light = Glints && strategy == Strategy::specular
                                 ? patch_.sample(mass, v_, random)
                                 : smooth.sample(v_, random);
    return select(v_.z > 0.0F, light, grey<Real>(0.0F));
  }

  GLINTKIT_INLINE HuedNdf<Real> ndf(const Directions<Real>& d,
                                    const Footprint<Real>* slope_footprint) const {
    if constexpr (Glints) {
      const Mask<Real> needed = is_seen_ && d.l.z > 0.0F && patch_.may_reflect(d);
      const HuedNdf<Real> none{0.0F, {0.0F, 0.0F}};
      if (!any(needed)) {
        return none;
      }
      const HuedNdf<Real> found = patch_.ndf(d, surface_.has_tint(), slope_footprint);
      return {select(needed, found.plain, none.plain), select(needed, found.hued, none.hued)};
    } else {
      return {surface_.lobe().ndf(d), {0.0F, 0.0F}};
    }
  }

  const Surface<Real>& surface_;
  const GlintPatch<Real>& patch_;
  const TangentFrame<Real>& frame_;
  Vec3<Real> v_;
  LobeEnergy<Real> energy_;
  Mask<Real> is_seen_;
};

}  // namespace glintkit
