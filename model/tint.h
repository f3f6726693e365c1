// Cells that each have a colour of their own.
#pragma once

#include "model/glint.h"

namespace glintkit {

/// One colour channel. Each cell draws a hue h, and is scaled by 1 + tint . (cos h, sin h), which
/// keeps the mean for a tint no longer than 1.
struct TintedCells {
  Vec2<float> tint;

  template <int N, class Real>
  GLINTKIT_INLINE void visit(const GlintModel& glint, Real level, const Ellipse<Real>& ellipse,
                             const CellPosition<Real>& centre, FilterSum<N, Real>& sum) const {
    const CellLevel<Real> cells(glint, level);
    Real total_weight = 0.0F;
    for (CellWalk<Real> walk(ellipse, centre, cells.lattice()); walk.next();) {
      Real cosine;
      Real sine;
      cos_sin(pi * signed_fraction<Real>(scramble(walk.index())), cosine, sine);
      const Real gain = max(1.0F + tint.x * cosine + tint.y * sine, 0.0F);
      sum.add(glint.lut, cells[walk.index()], walk.weight() * gain);
      total_weight = total_weight + walk.weight();
    }
    sum.total_weight = total_weight;
  }
};

}  // namespace glintkit
