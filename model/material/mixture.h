// Importance sampling of a whole material: one of its lobes is chosen by chance, and then sampled.
#pragma once

#include "model/material/layers.h"

namespace glintkit::detail {

template <class Real>
class LobeMixture {
 public:
  /// Each lobe's chance follows a rough estimate of its albedo from `v`. No lobe that reflects
  /// anything has a chance of zero. The diffuse base and the fuzz share the cosine's samples.
  GLINTKIT_INLINE LobeMixture(const Layers<Real>& layers, Real coverage, const Vec3<Real>& v)
      : coat_(layers.coat) {
    constexpr float least_fresnel = 0.01F;  // a view along the normal still has grazing lights
    constexpr float fuzz_albedo = 0.3F;
    const auto level = [](const Vec3<Real>& rgb) { return (rgb.x + rgb.y + rgb.z) * (1 / 3.0F); };
    const Real grazing = max(schlick_weight(v.z), least_fresnel);
    const Real coat_fresnel = coat_.f0 + (1 - coat_.f0) * grazing;
    const Real passed = 1.0F - 0.9F * coat_.shading * coat_fresnel;
    const Real specular = level(layers.base.fresnel(grazing)) * coverage * passed + 1e-12F;
    const Real diffuse = (level(layers.base.diffuse) + fuzz_albedo * level(layers.fuzz)) * passed;
    const Real coat = coat_.weight * level(in_lanes<Real>(coat_.color)) * coat_fresnel;
    const Real per_total = 1.0F / (specular + diffuse + coat);
    diffuse_chance_ = diffuse * per_total;
    coat_chance_ = coat * per_total;
  }

  /// The first random number chooses the lobe, and what is left of it serves that lobe's sampler.
  template <class Patch>
  GLINTKIT_INLINE Vec3<Real> sample(const Patch& patch, const Vec3<Real>& v,
                                    Vec3<Real> random) const {
    const Real others = diffuse_chance_ + coat_chance_;
    const Mask<Real> is_specular = random.x >= others, is_diffuse = random.x < diffuse_chance_;
    const Real start = select(is_specular, others, select(is_diffuse, Real(0.0F), diffuse_chance_));
    const Real chance =
        select(is_specular, 1.0F - others, select(is_diffuse, diffuse_chance_, coat_chance_));
    random.x = min((random.x - start) / chance, 0.99999994F);
    Vec3<Real> light = grey<Real>(0.0F);
    if (any(is_specular)) {
      light = patch.sample(patch.sampler(), v, random);
    }
    if (any(!is_specular)) {
      const Vec3<Real> other =
          select(is_diffuse, diffuse_light(random), coat_.lobe().slopes.sample(v, random));
      light = select(is_specular, light, other);
    }
    return light;
  }

  /// `specular` is the density of that lobe's own sampler.
  GLINTKIT_INLINE Real pdf(const Directions<Real>& d, Real specular) const {
    Real density = specular * max(1.0F - diffuse_chance_ - coat_chance_, 0.0F) +
                   select(d.v.z > 0.0F, diffuse_chance_ * max(d.l.z, 0.0F) * (1 / pi), 0.0F);
    if (coat_.reflects) {
      density = density + coat_chance_ * coat_.lobe().ndf(d) * coat_.lobe().pdf_over_ndf(d);
    }
    return density;
  }

 private:
  const Coat<Real>& coat_;
  Real diffuse_chance_, coat_chance_;
};

}  // namespace glintkit::detail
