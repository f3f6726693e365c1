// Cells that each have a colour of their own.
#pragma once

#include "lobes/glint/filter.h"
#include "model/microfacet/tint.h"

namespace glintkit::detail {

/// Each cell draws a hue: a point on the unit circle. A smooth level's cells have none, since they
/// may be larger than the object.
template <class Real>
GLINTKIT_INLINE Vec2<Real> cell_hue(const GlintModel& glint, Real level, Bits<Real> seed) {
  Vec2<Real> hue;
  cos_sin(pi * signed_fraction<Real>(scramble(seed)), hue.x, hue.y);
  return select(level <= glint.last_level, hue, Vec2<Real>{0.0F, 0.0F});
}

/// One colour channel.
struct TintedCells {
  Vec2<float> tint{0, 0};

  GLINTKIT_INLINE bool is_plain() const { return tint.x == 0 && tint.y == 0; }

  /// On a cell's value: from 0 to 2.
  template <class Real>
  GLINTKIT_INLINE Real factor(const GlintModel& glint, Real level, Bits<Real> seed) const {
    const Vec2<Real> hue = cell_hue(glint, level, seed);
    return clamp(1.0F + tint.x * hue.x + tint.y * hue.y, 0.0F, 2.0F);
  }

  template <int N, class Real>
  GLINTKIT_INLINE void visit(const GlintModel& glint, Real level, const Ellipse<Real>& ellipse,
                             const CellPosition<Real>& centre, FilterSum<N, Real>& sum) const {
    Real total_weight = 0.0F;
    each_cell(glint, level, ellipse, centre,
              [&](const Cell<Real>& cell, Bits<Real> seed, Real weight) {
                sum.add(glint.lut, cell, weight * factor(glint, level, seed));
                total_weight = total_weight + weight;
              });
    sum.total_weight = total_weight;
  }
};

}  // namespace glintkit::detail
