// The glint lobe of Chermain et al. 2020 as a NormalDistribution.
#pragma once

#include "lobes/glint/patch.h"
#include "model/material/parameters.h"
#include "model/microfacet/beckmann.h"

namespace glintkit::detail {

inline constexpr Field log_density_field = lobe_field(0), relative_area_field = lobe_field(1);

struct GlintNormals {
  static constexpr bool has_glints = true;
  GlintModel glint;
  GlintExtras extras;
  float largest_cell_value;

  template <class Real>
  struct Local {
    const GlintNormals& normals;
    AlphaOf<Real> alpha;
    Real log_density, relative_area;

    GLINTKIT_INLINE BeckmannOf<Real> mean() const { return {alpha}; }
    GLINTKIT_INLINE Real coverage() const { return relative_area; }
    GLINTKIT_INLINE GlintPatch<Real> patch(const Vec2<Real>& uv,
                                           const Footprint<Real>& footprint) const {
      return {{normals.glint, alpha, log_density, relative_area},
              normals.extras,
              uv,
              place_in_pyramid(normals.glint, footprint)};
    }
  };

  template <class Real, class Reader>
  GLINTKIT_INLINE Local<Real> at(const AlphaOf<Real>& alpha, Reader& read) const {
    return {*this, alpha, read.number(log_density_field), read.number(relative_area_field)};
  }

  template <class Real>
  GLINTKIT_INLINE Real value(Quantity quantity, const Vec2<Real>& uv,
                             const Footprint<Real>& footprint, const Directions<Real>& d) const {
    return glint_value(glint, quantity, uv, footprint, d);
  }

  template <class Real>
  GLINTKIT_INLINE HuedNdf<Real> textured_ndf(const Vec2<Real>& uv, const Footprint<Real>& footprint,
                                             const Directions<Real>& d,
                                             const NdfOptions<Real>& options) const {
    const Local<Real> local{
        *this, {glint.alpha.x, glint.alpha.y}, glint.log_density, glint.relative_area};
    const HuedNdf<Real> ndf =
        options.with_hues ? local.patch(uv, footprint).ndf(d, options)
                          : HuedNdf<Real>{value(Quantity::ndf, uv, footprint, d), {0.0F, 0.0F}};
    return ndf * Real(1 / glint.relative_area);
  }

  /// The five numbers of Material::diagnose.
  template <class Real>
  GLINTKIT_INLINE void diagnose(const Vec2<Real>& uv, const Footprint<Real>& given,
                                Real* values) const {
    const auto footprint = place_in_pyramid(glint, given);
    Real cells = 0.0F;
    for (int step = 0; step < footprint.steps(); ++step) {
      const Mask<Real> counts = footprint.blend > (step == 0 ? -1.0F : 0.0F);
      each_cell(glint, uv, footprint, step,
                [&](const Cell<Real>& /*cell*/, Bits<Real> /*seed*/, Real weight) {
                  cells = select(counts && weight > 0.0F, cells + 1.0F, cells);
                });
    }
    const Real half_difference = 0.5F * (footprint.uu - footprint.vv);
    const Real major2 =
        0.5F * (footprint.uu + footprint.vv) + sqrt(square(half_difference) + square(footprint.uv));
    const Real minor2 = square(footprint.cross) / max(major2, 1e-30F);
    const Real cell2 = 1.0F / square(cells_per_uv(glint, footprint.level));
    const Real bad = taint(uv) + footprint.taint;
    values[0] = footprint.level + footprint.blend + bad;
    values[1] = cells + bad;
    values[2] = sqrt(major2 + cell2) + bad;
    values[3] = sqrt(minor2 + cell2) + bad;
    values[4] = angle_of(half_difference, footprint.uv) * (90 / pi) + bad;
  }
};

}  // namespace glintkit::detail
