// One cell of the glint pyramid. Its state depends on position alone and a Slope on direction
// alone; `cell_value` joins them. Every kernel is a schedule of these three pieces.
#pragma once

#include "model/cell_walk.h"
#include "model/random.h"

namespace glintkit {

/// The published hash, doubled so that its 31 bits fill the word.
template <class Word>
GLINTKIT_INLINE Word cell_hash(Word n) {
  n = (n << 13U) ^ n;
  return n * (n * n * (2 * 15731U) + 2 * 789221U) + 2 * 1376312589U;
}

/// Cell (s, t) of level m has the seed (s + 1549 t) 2^m.
inline constexpr std::uint32_t cell_row_stride = 1549;

/// A smooth cell's rows both lie in the LUT's zeros, and an empty cell's second row alone.
template <class Real>
struct Cell {
  Real cosine, sine;        // of its rotation in slope space
  Bits<Real> row_p, row_q;  // where its two LUT rows start
};

/// The cells of one pyramid level. MayBeEmpty may be false at a relative area of 1, which saves a
/// hash.
template <class Real, bool MayBeEmpty = true>
class CellLevel {
 public:
  GLINTKIT_INLINE CellLevel(const GlintModel& glint, Real level)
      : glint_(glint),
        // The LUT level is found as a fraction of this, so that its clamp is a saturation.
        span_(static_cast<float>(glint.lut.shape.levels) + 0.5F),
        spread_(glint.density_spread / span_),
        mean_(select(level <= last_glint_level,
                     (level + (glint.log_density * (log2_e / 2) - span_ + 2)) * (1 / span_), 1e3F)),
        area_(select(level <= last_glint_level, Real(glint.relative_area), 1.0F)),
        stride_(Bits<Real>(1U) << Floor(level).bits()) {}

  GLINTKIT_INLINE Lattice<Real> lattice() const {
    return {glint_.seed, stride_, stride_ * cell_row_stride};
  }

  GLINTKIT_INLINE Cell<Real> operator[](Bits<Real> seed) const {
    const auto rows = static_cast<std::uint32_t>(glint_.lut.shape.rows);
    const auto resolution = static_cast<std::uint32_t>(glint_.lut.shape.resolution);
    const Real deviate =
        normal_quantile(signed_fraction<Real>(cell_hash(seed * 2171U) + (1U << 31U)));
    const Bits<Real> first_row = Floor(saturated(deviate, spread_, mean_), span_).bits() * rows;
    Cell<Real> cell;
    cos_sin_turns(cell_hash(seed), cell.cosine, cell.sine);
    cell.row_p = (first_row + pick(cell_hash(seed * 16807U), rows)) * resolution;
    cell.row_q = (first_row + pick(cell_hash(seed * 48271U), rows)) * resolution;
    if constexpr (MayBeEmpty) {
      const Mask<Real> empty = signed_fraction<Real>(cell_hash(seed * 13U) >> 1U) > area_;
      cell.row_p = select(empty, Bits<Real>(0U), cell.row_p);
      cell.row_q = select(empty, Bits<Real>(glint_.lut.first_zero), cell.row_q);
    }
    return cell;
  }

 private:
  const GlintModel& glint_;
  float span_, spread_;
  Real mean_, area_;
  Bits<Real> stride_;
};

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
  const float to_texels = glint.lut.reach / lut_reach(1);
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
  const Real rough = select(max(p, q) <= lut.reach, rows, 0.0F);
  return select(cell.row_p < lut.first_zero, rough, slope.smooth);
}

}  // namespace glintkit
