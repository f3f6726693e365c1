// The BRDF of every material, and of the paint that a fit draws: a base, fuzz and a clear coat.
#pragma once

#include "model/material/coat.h"
#include "model/microfacet/fuzz.h"

namespace glintkit::detail {

/// The factors of energy compensation, which depend on the view alone.
template <class Real>
struct LobeEnergy {
  bool is_compensated = false;
  Vec3<Real> diffuse = grey<Real>(1.0F), specular = diffuse;
};

template <class Real>
struct Layers {
  BaseLayer<Real> base;
  Coat<Real> coat;
  Vec3<Real> fuzz{};
  Real fuzz_alpha{};
  bool has_fuzz = false;

  /// For a light and a view above the horizon. `visibility` is the specular lobe's.
  GLINTKIT_INLINE BrdfTerms<Real> terms(const Directions<Real>& d, Real visibility,
                                        const LobeEnergy<Real>& energy = {}) const {
    BrdfTerms<Real> terms = base.terms(d, visibility, energy.is_compensated);
    terms = {terms.other_lobes * energy.diffuse, terms.ndf_weight * energy.specular};
    if (has_fuzz) {
      const Microfacets<FuzzOf<Real>, Real> sheen{{{fuzz_alpha, fuzz_alpha}}, base.masking};
      terms.other_lobes = terms.other_lobes + fuzz * (sheen.ndf(d) * sheen.visibility(d));
    }
    return coat.over(terms, d);
  }
};

}  // namespace glintkit::detail
