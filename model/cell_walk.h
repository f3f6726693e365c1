// Which cells lie under a filter ellipse.
#pragma once

#include "model/footprint.h"

namespace glintkit {

/// Cell (s, t) has the index s + 1549 t, modulo 2^32.
inline constexpr std::uint32_t cell_row_stride = 1549;

/// A UV on one pyramid level: its cell, and its offset from that cell's centre.
/// Keeping the two apart loses no precision far from the origin.
template <class Real>
struct CellPosition {
  Bits<Real> s, t;
  Vec2<Real> offset;
};

template <class Real>
GLINTKIT_INLINE void split_coordinate(Real in_cells, Bits<Real>& cell, Real& offset) {
  const Real whole = floor(in_cells);
  const Real wrapped = whole - 0x1p32F * rint(whole * 0x1p-32F);
  cell = to_bits(select(wrapped < 0x1p31F, wrapped, -0x1p31F));
  offset = in_cells - whole - 0.5F;
}

template <class Real>
GLINTKIT_INLINE CellPosition<Real> cell_position(const GlintModel& glint, const Vec2<Real>& uv,
                                                 Real level) {
  // Every float past 2^60 is a whole number of periods, and so the same place as 0.
  const Vec2<Real> bounded{select(abs(uv.x) < 0x1p60F, uv.x, 0.0F),
                           select(abs(uv.y) < 0x1p60F, uv.y, 0.0F)};
  const Vec2<Real> in_cells = bounded * cells_per_uv(glint, level);
  CellPosition<Real> position;
  split_coordinate(in_cells.x, position.s, position.offset.x);
  split_coordinate(in_cells.y, position.t, position.offset.y);
  return position;
}

/// Steps through the cells of an ellipse, row by row. It is one flat loop, so lanes whose ellipses
/// differ in shape stay in step. Lanes that have finished get the weight 0.
template <class Real>
class CellWalk {
 public:
  GLINTKIT_INLINE CellWalk(const Ellipse<Real>& ellipse, const CellPosition<Real>& centre)
      : ellipse_(ellipse),
        offset_(centre.offset),
        origin_(centre.s + centre.t * cell_row_stride),
        t_(small_floor(centre.offset.y - ellipse.reach.y)) {}

  /// Moves to the next cell. False when every lane has finished.
  GLINTKIT_INLINE bool next() {
    s_ = s_ + 1.0F;
    const Mask<Real> new_row = s_ >= row_end_;
    t_ = select(new_row, t_ + 1.0F, t_);
    const Real dt = t_ - offset_.y;
    const Real row_r2 = dt * dt * ellipse_.t_falloff;
    const Real middle = offset_.x + ellipse_.shear * dt;
    const Real half_span = ellipse_.half_width * sqrt(abs(1.0F - row_r2));
    s_ = select(new_row, small_floor(middle - half_span) + 1.0F, s_);
    row_end_ = middle + half_span;
    const Mask<Real> inside = dt < ellipse_.reach.y;
    weight_ = select(inside, ellipse_.row_weight(s_ - middle, row_r2), 0.0F);
    return any(inside);
  }

  GLINTKIT_INLINE Bits<Real> index() const {
    return origin_ + small_to_bits(s_ + static_cast<float>(cell_row_stride) * t_);
  }
  GLINTKIT_INLINE Real weight() const { return weight_; }

 private:
  Ellipse<Real> ellipse_;
  Vec2<Real> offset_;
  Bits<Real> origin_;
  Real t_;
  Real s_ = 0.0F;
  Real row_end_ = 0.0F;
  Real weight_ = 0.0F;
};

}  // namespace glintkit
