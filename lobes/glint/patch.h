// The glint lobe under one footprint, with all that the plain kernels leave out: parameters from
// maps, tints, slope filtering and importance sampling.
#pragma once

#include "lobes/glint/slope_filter.h"
#include "lobes/glint/tinted_cells.h"
#include "model/math/cumulative.h"
#include "model/microfacet/distribution.h"

namespace glintkit::detail {

/// Only the tables that a call needs are there.
struct GlintExtras {
  LutMips mips;
  float slope_kernel;             // scales the slope's derivatives
  const std::uint32_t* row_sums;  // for each texel, its row's integral up to its end
};

/// The integral of a footprint's distribution: its relative area, give or take.
template <class Real>
struct PatchMass {
  Real level_scale[2];  // from a cell's weight to its share of the footprint
  Real total;
};

template <class Real>
struct GlintPatch {
  MappedGlint<Real> glint;
  const GlintExtras& extras;
  Vec2<Real> uv;
  PyramidFootprint<Real> footprint;

  GLINTKIT_INLINE Real taint() const { return detail::taint(uv) + footprint.taint; }

  GLINTKIT_INLINE HuedNdf<Real> ndf(const Directions<Real>& d,
                                    const NdfOptions<Real>& options) const {
    const Footprint<Real>* slope_footprint = options.slope_footprint;
    HuedCells cells{
        options.with_hues, slope_footprint != nullptr, extras.mips, {{0.0F, 0.0F}, {0.0F, 0.0F}}};
    Slope<Real> slope = glint_slope(glint, Quantity::ndf, d);
    if (slope_footprint != nullptr) {
      const Real scale = extras.slope_kernel * glint.lut.texels_per_deviation;
      cells.spread = {standardized(glint, slope_footprint->dx) * scale,
                      standardized(glint, slope_footprint->dy) * scale};
      slope.scale =
          slope.scale + detail::taint(slope_footprint->dx) + detail::taint(slope_footprint->dy);
    }
    const Slope<Real> slopes[3] = {slope, slope, slope};
    Real values[3];
    glint_values(glint, cells, uv, footprint, slopes, values);
    return {values[0], {values[1], values[2]}};
  }

  /// Elsewhere no row reaches, and a smooth cell gives under 2e-7 of its peak.
  GLINTKIT_INLINE Mask<Real> may_reflect(const Directions<Real>& d) const {
    const Vec2<Real> slope = standardized(glint, Vec2<Real>{d.h.x, d.h.y});
    return d.has_half && dot(slope, slope) < 16.0F * square(d.h.z);
  }

  GLINTKIT_INLINE PatchMass<Real> sampler() const {
    PatchMass<Real> mass{{0.0F, 0.0F}, 0.0F};
    for (int step = 0; step < footprint.steps(); ++step) {
      Real weights = 0.0F;
      Real sum = 0.0F;
      each_cell(glint, uv, footprint, step,
                [&](const Cell<Real>& cell, Bits<Real> /*seed*/, Real weight) {
                  weights = weights + weight;
                  sum = sum + weight * mass_of(cell);
                });
      const Real scale = footprint.share(glint, step) / weights;
      (step == 0 ? mass.level_scale[0] : mass.level_scale[1]) = scale;
      mass.total = mass.total + scale * sum;
    }
    return mass;
  }

  /// A light for a view above the horizon, drawn from this footprint's own distribution: a cell,
  /// then a slope from its two rows. It is zero if the footprint holds no microfacets.
  GLINTKIT_INLINE Vec3<Real> sample(const PatchMass<Real>& mass, const Vec3<Real>& v,
                                    const Vec3<Real>& random) const {
    Cell<Real> chosen{1.0F, 0.0F, 0U, 0U};
    Real left = random.z * mass.total;
    Real within = 0.0F;  // where the random number fell in that cell's share
    for (int step = 0; step < footprint.steps(); ++step) {
      const Real scale = step == 0 ? mass.level_scale[0] : mass.level_scale[1];
      each_cell(glint, uv, footprint, step,
                [&](const Cell<Real>& cell, Bits<Real> /*seed*/, Real weight) {
                  const Real share = scale * weight * mass_of(cell);
                  const Mask<Real> reached = left >= 0.0F && share > 0.0F;
                  chosen = {select(reached, cell.cosine, chosen.cosine),
                            select(reached, cell.sine, chosen.sine),
                            select(reached, cell.row_p, chosen.row_p),
                            select(reached, cell.row_q, chosen.row_q)};
                  within = select(reached, left / share, within);
                  left = left - share;
                });
    }
    // The side of the V-cavity gives p its sign.
    const Real q = draw_from(chosen.row_q, abs(2.0F * random.y - 1.0F));
    const Vec2<Real> rough{draw_from(chosen.row_p, random.x), select(random.y < 0.5F, -q, q)};
    const Vec2<Real> standard =
        select(chosen.is_rough(glint.lut), turned(rough, chosen.cosine, -chosen.sine),
               standard_slope(random));
    const Vec2<Real> slope{
        (standard.x / glint.decorrelation + glint.correlation * standard.y) * glint.alpha.x,
        standard.y * glint.alpha.y};
    return select(mass.total > 0.0F, reflected(v, visible_cavity_normal(slope, v, within)),
                  grey<Real>(0.0F));
  }

  GLINTKIT_INLINE static Real pdf(const PatchMass<Real>& mass, const Directions<Real>& d,
                                  Real ndf) {
    return ndf * select(can_be_sampled(d), visible_cavity_share(d), 0.0F) / max(mass.total, 1e-20F);
  }

 private:
  /// Its three sums are the plain one, and those weighted by the hue's two coordinates.
  struct HuedCells {
    bool with_hues, is_filtered;
    LutMips mips;
    Footprint<Real> spread;

    GLINTKIT_INLINE void visit(const MappedGlint<Real>& glint, Real level,
                               const Ellipse<Real>& ellipse, const CellPosition<Real>& centre,
                               FilterSum<3, Real>& sum) const {
      each_cell(
          glint, level, ellipse, centre, [&](const Cell<Real>& cell, Bits<Real> seed, Real weight) {
            const Slope<Real>& slope = sum.slopes[0];
            const Real value =
                weight * (is_filtered ? mips.cell_value(glint.lut, cell, slope, spread)
                                      : read_cell(glint.lut, cell, slope, weight).value(slope));
            sum.total_weight = sum.total_weight + weight;
            sum.sums[0] = sum.sums[0] + value;
            if (with_hues) {
              const Vec2<Real> hue = cell_hue(glint, level, seed);
              sum.sums[1] = sum.sums[1] + value * hue.x;
              sum.sums[2] = sum.sums[2] + value * hue.y;
            }
          });
    }
  };

  GLINTKIT_INLINE Cumulative<Real> sums_of(Bits<Real> row) const {
    return {extras.row_sums, row, glint.lut.reach};
  }

  GLINTKIT_INLINE Real mass_of(const Cell<Real>& cell) const {
    return select(cell.is_rough(glint.lut),
                  sums_of(cell.row_p).total() * sums_of(cell.row_q).total(), 1.0F);
  }

  /// The tents at both ends of a row are mirrored.
  GLINTKIT_INLINE Real draw_from(Bits<Real> row, Real random) const {
    const Real texel = abs(under_tent(sums_of(row).draw(random)));
    return min(texel, 2 * glint.lut.reach - texel) / glint.lut.texels_per_deviation;
  }
};

}  // namespace glintkit::detail
