// Which cells lie under a filter ellipse.
#pragma once

#include "lobes/glint/pyramid.h"

namespace glintkit::detail {

/// The same place within half a period of the origin, where every cell has a 32-bit coordinate.
/// A non-finite UV goes to the origin.
template <class Real>
GLINTKIT_INLINE Vec2<Real> periodic_uv(const GlintModel& glint, const Vec2<Real>& uv) {
  return wrapped_uv(uv, glint.lut.period, glint.lut.per_period);
}

/// A UV on one pyramid level: its cell, and its offset from that cell's centre.
/// Keeping the two apart loses no precision far from the origin.
template <class Real>
struct CellPosition {
  Bits<Real> s, t;
  Vec2<Real> offset;
};

template <class Real>
GLINTKIT_INLINE CellPosition<Real> cell_position(const GlintModel& glint,
                                                 const Vec2<Real>& periodic, Real level) {
  const Vec2<Real> in_cells = periodic * cells_per_uv(glint, level);
  const Vec2<Real> cell{floor(in_cells.x), floor(in_cells.y)};
  return {
      to_bits(cell.x), to_bits(cell.y), {in_cells.x - cell.x - 0.5F, in_cells.y - cell.y - 0.5F}};
}

/// A numbering of cells, modulo 2^32: their seeds.
template <class Real>
struct Lattice {
  Bits<Real> origin, along_s, along_t;

  GLINTKIT_INLINE Bits<Real> at(Bits<Real> s, Bits<Real> t) const {
    return origin + s * along_s + t * along_t;
  }
};

/// One row of cells under an ellipse. It starts just before the first.
template <class Real>
struct EllipseRow {
  Real across;        // from the centre, scaled as the ellipse asks
  Real middle;        // in cells from the centre's cell
  Bits<Real> origin;  // the number of the row's cell that lies in the centre's column

  GLINTKIT_INLINE EllipseRow(const Ellipse<Real>& ellipse, const CellPosition<Real>& centre,
                             const Lattice<Real>& lattice) {
    // Starting just inside the tip drops no weight that matters, and gives the first row some room.
    const Real row_before = Floor(centre.offset.y - 0.9999F * ellipse.reach.y).value();
    const Real dt = row_before - centre.offset.y;
    across = dt * ellipse.t_scale;
    middle = centre.offset.x + ellipse.shear * dt;
    origin = lattice.at(centre.s, centre.t + Floor(row_before).bits());
  }

  /// Moves the lanes of the mask on by a row. Returns the room there: past the last row, none.
  GLINTKIT_INLINE Real advance(Mask<Real> mask, const Ellipse<Real>& ellipse, Bits<Real> along_t) {
    across = select(mask, across + ellipse.t_scale, across);
    middle = select(mask, middle + ellipse.shear, middle);
    origin = select(mask, origin + along_t, origin);
    return Ellipse<Real>::room(across);
  }
};

/// Steps through the cells of an ellipse, row by row. It is one flat loop, so lanes whose ellipses
/// differ in shape stay in step. Lanes that have finished get the weight 0.
template <class Real>
class CellWalk {
 public:
  GLINTKIT_INLINE CellWalk(const Ellipse<Real>& ellipse, const CellPosition<Real>& centre,
                           const Lattice<Real>& lattice)
      : ellipse_(ellipse),
        along_s_(lattice.along_s),
        along_t_(lattice.along_t),
        row_(ellipse, centre, lattice) {}

  /// Moves to the next cell. False when every lane has finished.
  GLINTKIT_INLINE bool next() {
    const Mask<Real> new_row = along_ + 1.0F >= half_span_;
    const Real room = row_.advance(new_row, ellipse_, along_t_);
    half_span_ = ellipse_.half_span(NumberTraits<Real>::lanes > 1 ? max(room, 0.0F) : room);
    s_.step_from(new_row, Floor(row_.middle - half_span_));
    along_ = s_.value() - row_.middle;
    weight_ = ellipse_.row_weight(along_ * ellipse_.s_scale, room);
    if constexpr (NumberTraits<Real>::lanes > 1) {
      weight_ = select(room > 0.0F, weight_, 0.0F);
    }
    return any(room > 0.0F);
  }

  GLINTKIT_INLINE Bits<Real> index() const { return row_.origin + s_.bits() * along_s_; }
  GLINTKIT_INLINE Real weight() const { return weight_; }

 private:
  Ellipse<Real> ellipse_;
  Bits<Real> along_s_, along_t_;
  EllipseRow<Real> row_;
  Floor<Real> s_{0.0F};
  Real along_ = 0.0F, half_span_ = 0.0F, weight_ = 0.0F;
};

}  // namespace glintkit::detail
