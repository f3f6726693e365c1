// One cell of the glint pyramid. Its state depends on position alone and a Slope on direction
// alone; `cell_value` joins them. Every kernel is a schedule of these three pieces.
#pragma once

#include "lobes/glint/cell_walk.h"
#include "model/math/random.h"

namespace glintkit::detail {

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

  GLINTKIT_INLINE Mask<Real> is_rough(const LutView& lut) const { return row_p < lut.first_zero; }
};

/// What a cell's hashes decide.
template <class Real>
struct CellDraw {
  Real angle;
  Bits<Real> row_p, row_q;  // counted across the LUT's levels
};

/// The cells of one pyramid level. MayBeEmpty may be false at a relative area of 1, which saves a
/// hash.
template <class Real, bool MayBeEmpty = true>
class CellLevel {
 public:
  template <class Glint>
  GLINTKIT_INLINE CellLevel(const Glint& glint, Real level)
      : glint_(glint),
        spread_(glint.density_spread * glint.lut.per_level_span),
        mean_(select(level <= glint.last_level,
                     (level + (glint.log_density * (log2_e / 2) - glint.lut.level_span + 2)) *
                         glint.lut.per_level_span,
                     1e3F)),
        area_(select(level <= glint.last_level, Real(glint.relative_area), 1.0F)),
        stride_(Bits<Real>(1U) << Floor(level).bits()) {}

  GLINTKIT_INLINE Lattice<Real> lattice() const {
    return {glint_.seed, stride_, stride_ * cell_row_stride};
  }

  GLINTKIT_INLINE CellDraw<Real> draw(Bits<Real> seed) const {
    const auto rows = static_cast<std::uint32_t>(glint_.lut.shape.rows);
    const Real deviate =
        normal_quantile(signed_fraction<Real>(cell_hash(seed * 2171U) + (1U << 31U)));
    const Bits<Real> first_row =
        Floor(saturated(deviate, spread_, mean_), glint_.lut.level_span).bits() * rows;
    CellDraw<Real> draw{from_signed<Real>(cell_hash(seed)) * (pi * 0x1p-31F),
                        first_row + pick(cell_hash(seed * 16807U), rows),
                        first_row + pick(cell_hash(seed * 48271U), rows)};
    if constexpr (MayBeEmpty) {
      const Mask<Real> empty = signed_fraction<Real>(cell_hash(seed * 13U) >> 1U) > area_;
      draw.row_p = select(empty, Bits<Real>(0U), draw.row_p);
      draw.row_q = select(empty, Bits<Real>(rows * glint_.lut.shape.levels), draw.row_q);
    }
    return draw;
  }

  GLINTKIT_INLINE Cell<Real> operator[](Bits<Real> seed) const {
    const auto resolution = static_cast<std::uint32_t>(glint_.lut.shape.resolution);
    const CellDraw<Real> drawn = draw(seed);
    Cell<Real> cell{0.0F, 0.0F, drawn.row_p * resolution, drawn.row_q * resolution};
    cos_sin(drawn.angle, cell.cosine, cell.sine);
    return cell;
  }

 private:
  const GlintModel& glint_;
  float spread_;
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

/// A slope in the space where the lobe is round, and has an alpha of 1.
template <class Glint, class Real>
GLINTKIT_INLINE Vec2<Real> standardized(const Glint& glint, const Vec2<Real>& slope) {
  const Real y = slope.y * glint.alpha.inverse_y;
  return {(slope.x * glint.alpha.inverse_x - glint.correlation * y) * glint.decorrelation, y};
}

template <class Glint, class Real>
GLINTKIT_INLINE Slope<Real> glint_slope(const Glint& glint, Quantity quantity,
                                        const Directions<Real>& d) {
  const Mask<Real> defined = d.defined(quantity);
  const Real secant = 1.0F / d.h.z;
  const auto [x, y] = select(defined, standardized(glint, Vec2<Real>{-d.h.x, -d.h.y} * secant),
                             Vec2<Real>{0.0F, 0.0F});
  Real jacobian = square(square(secant)) * glint.decorrelation;
  if (quantity == Quantity::brdf) {
    jacobian = jacobian * d.v_cavity();
  }
  const float to_texels = glint.lut.texels_per_deviation;
  return {x * to_texels, y * to_texels, exp_minus(x * x + y * y) * glint.lut.per_area,
          select(defined, jacobian * (glint.lut.area * glint.alpha.peak), 0.0F) + d.taint};
}

/// A cell's two look-ups. A kernel may start several before it waits for any one's value.
template <class Real, class Rough>
struct CellReading {
  LutSample<Real> p, q;
  Mask<Real> needed;
  Rough is_rough;

  GLINTKIT_INLINE Real value(const Slope<Real>& slope) const {
    return select(is_rough, select(needed, p.value() * q.value(), 0.0F), slope.smooth);
  }
};

/// The cell may be a scalar one that meets a pack of directions. With no `weight` in a filter, its
/// value need not be right, but is finite.
template <class AnyCell, class Real>
GLINTKIT_INLINE auto read_cell(const LutView& lut, const AnyCell& cell, const Slope<Real>& slope,
                               [[maybe_unused]] Real weight = 1.0F) {
  const Vec2<Real> own = turned(Vec2<Real>{slope.x, slope.y}, cell.cosine, cell.sine);
  const Real p = abs(own.x);
  const Real q = abs(own.y);
  Mask<Real> needed = max(p, q) <= lut.reach;
  if constexpr (NumberTraits<Real>::lanes == 1) {
    needed &= weight > 0;
  }
  return CellReading<Real, decltype(cell.is_rough(lut))>{
      lut.read(cell.row_p, p, needed), lut.read(cell.row_q, q, needed), needed, cell.is_rough(lut)};
}

template <class AnyCell, class Real>
GLINTKIT_INLINE Real cell_value(const LutView& lut, const AnyCell& cell, const Slope<Real>& slope) {
  return read_cell(lut, cell, slope).value(slope);
}

}  // namespace glintkit::detail
