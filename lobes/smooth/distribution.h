// GGX, Beckmann and fuzz as NormalDistributions. Each is its own mean, under any footprint.
#pragma once

#include "model/microfacet/beckmann.h"
#include "model/microfacet/distribution.h"
#include "model/microfacet/fuzz.h"
#include "model/microfacet/ggx.h"

namespace glintkit::detail {

template <template <class> class Slopes>
struct SmoothNormals {
  static constexpr bool has_glints = false;
  Alpha alpha;

  template <class Real>
  struct Local {
    struct Sampler {};
    Slopes<Real> slopes;

    GLINTKIT_INLINE Slopes<Real> mean() const { return slopes; }
    GLINTKIT_INLINE static float coverage() { return 1; }
    GLINTKIT_INLINE Local patch(const Vec2<Real>& /*uv*/,
                                const Footprint<Real>& /*footprint*/) const {
      return *this;
    }

    GLINTKIT_INLINE HuedNdf<Real> ndf(const Directions<Real>& d,
                                      const NdfOptions<Real>& /*options*/) const {
      return {select(d.has_half, slopes.ndf(d.h), 0.0F), {0.0F, 0.0F}};
    }
    GLINTKIT_INLINE static Real taint() { return 0.0F; }
    GLINTKIT_INLINE static Mask<Real> may_reflect(const Directions<Real>& d) { return d.has_half; }
    GLINTKIT_INLINE static Sampler sampler() { return {}; }
    GLINTKIT_INLINE Vec3<Real> sample(Sampler /*none*/, const Vec3<Real>& v,
                                      const Vec3<Real>& random) const {
      return slopes.sample(v, random);
    }
    GLINTKIT_INLINE Real pdf(Sampler /*none*/, const Directions<Real>& d, Real ndf) const {
      return select(can_be_sampled(d), ndf * slopes.pdf_over_ndf(d), 0.0F);
    }
  };

  template <class Real, class Reader>
  GLINTKIT_INLINE static Local<Real> at(const AlphaOf<Real>& own, Reader& /*read*/) {
    return {{own}};
  }

  template <class Real>
  GLINTKIT_INLINE Real value(Quantity quantity, const Vec2<Real>& /*uv*/,
                             const Footprint<Real>& /*footprint*/,
                             const Directions<Real>& d) const {
    const Microfacets<Slopes<Real>, Real> lobe{{{alpha.x, alpha.y}}, Masking::smith};
    return lobe.ndf(d) * (quantity == Quantity::brdf ? lobe.visibility(d) : Real(1.0F)) + d.taint;
  }
};

}  // namespace glintkit::detail
