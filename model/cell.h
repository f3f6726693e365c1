// One cell of the glint pyramid. Its state depends on position alone and a Slope on direction
// alone; `cell_value` joins them. Every kernel is a schedule of these three pieces.
#pragma once

#include "model/glint_model.h"
#include "model/random.h"

namespace glintkit {

/// The published hash, doubled so that its 31 bits fill the word.
template <class Word>
GLINTKIT_INLINE Word cell_hash(Word n) {
  n = (n << 13U) ^ n;
  return n * (n * n * (2 * 15731U) + 2 * 789221U) + 2 * 1376312589U;
}

template <class Real>
struct Cell {
  Real cosine, sine;        // of its rotation in slope space
  Bits<Real> row_p, row_q;  // where its two LUT rows start
  Real smooth_share;        // non-zero only where those rows are zero
};

template <class Real>
GLINTKIT_INLINE Cell<Real> cell_state(const GlintModel& glint, Bits<Real> index, Real level) {
  const LutShape shape = glint.lut.shape;
  const auto smooth_level = static_cast<float>(shape.levels);
  const Bits<Real> seed = (index << small_to_bits(level)) + glint.seed;

  // The half makes the floor below round to nearest.
  const float density_level = glint.log_density * (log2_e / 2) - (smooth_level - 1) + 0.5F;
  const Mask<Real> has_glints = level <= last_glint_level;
  const Real mean_level = select(has_glints, level + density_level, 1e3F);
  const Real deviate =
      normal_quantile(signed_fraction<Real>(cell_hash(seed * 2171U) + (1U << 31U)));
  Real lut_level =
      small_floor(clamp(mean_level + glint.density_spread * deviate, 0.0F, smooth_level));

  Cell<Real> cell;
  const Real coverage = select(has_glints, Real(1.0F), glint.relative_area);
  cell.smooth_share = select(lut_level < smooth_level, 0.0F, coverage);
  if (glint.relative_area < 1) {
    const Real u = signed_fraction<Real>(cell_hash(seed * 13U) >> 1U);
    const Mask<Real> empty = has_glints && u > glint.relative_area;
    lut_level = select(empty, smooth_level, lut_level);
    cell.smooth_share = select(empty, 0.0F, cell.smooth_share);
  }

  cos_sin_pi(signed_fraction<Real>(cell_hash(seed)), cell.cosine, cell.sine);
  const auto rows = static_cast<std::uint32_t>(shape.rows);
  const auto resolution = static_cast<std::uint32_t>(shape.resolution);
  const Bits<Real> first_row = small_to_bits(lut_level) * rows;
  cell.row_p = (first_row + pick(cell_hash(seed * 16807U), rows)) * resolution;
  cell.row_q = (first_row + pick(cell_hash(seed * 48271U), rows)) * resolution;
  return cell;
}

/// What cells need to know of a light and a view.
template <class Real>
struct Slope {
  Real x, y;    // stretched to the LUT's alpha, in texels
  Real smooth;  // the Beckmann density there
  Real scale;   // from a filtered cell value to the quantity asked for
};

template <class Real>
GLINTKIT_INLINE Slope<Real> glint_slope(const GlintModel& glint, Quantity quantity,
                                        const Directions<Real>& d) {
  const Mask<Real> defined = d.defined(quantity);
  const Real secant = 1.0F / d.h.z;
  const Real x = select(defined, -d.h.x * secant * glint.alpha.inverse_x, 0.0F);
  const Real y = select(defined, -d.h.y * secant * glint.alpha.inverse_y, 0.0F);
  const float lut_area = pi * square(glint.lut.alpha);
  Real jacobian = square(square(secant));
  if (quantity == Quantity::brdf) {
    // V-cavity masking over 4 lz vz, divided through so that grazing angles stay finite.
    const Real cavity = 2.0F * d.h.z / d.l_dot_h;
    jacobian = jacobian * (0.25F * min(1.0F / d.l.z, cavity) * min(1.0F / d.v.z, cavity));
  }
  const float to_texels = static_cast<float>(glint.lut.shape.resolution) / lut_reach(1);
  return {x * to_texels, y * to_texels, exp_minus(x * x + y * y) * (1 / lut_area),
          select(defined, jacobian * (lut_area * glint.alpha.peak), 0.0F) + d.taint};
}

/// State is Real, or a scalar when one cell meets a pack of directions.
template <class State, class Real>
GLINTKIT_INLINE Real cell_value(const LutView& lut, const Cell<State>& cell,
                                const Slope<Real>& slope) {
  const Real p = abs(slope.x * cell.cosine + slope.y * cell.sine);
  const Real q = abs(slope.y * cell.cosine - slope.x * cell.sine);
  const Real rows = lut.read(cell.row_p, p) * lut.read(cell.row_q, q);
  const Mask<Real> in_reach = max(p, q) <= static_cast<float>(lut.shape.resolution);
  return select(in_reach, rows, 0.0F) + slope.smooth * cell.smooth_share;
}

}  // namespace glintkit
