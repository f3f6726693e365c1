// Draws from a table of running sums.
#pragma once

#include "model/math/number.h"

namespace glintkit::detail {

/// `count` floats from word `row` on, each the sum of the weights so far.
template <class Real>
struct Cumulative {
  const std::uint32_t* table;
  Bits<Real> row;
  float count;

  GLINTKIT_INLINE Real total() const { return through(count - 1); }

  /// An index plus a fraction, which is uniform within that entry.
  GLINTKIT_INLINE Real draw(Real random) const {
    const Real target = min(random, 0.9999999F) * total();
    Real index = 0.0F;
    for (auto left = static_cast<int>(count); left > 1; left -= left / 2) {
      const int half = left / 2;
      const Real beyond = index + static_cast<float>(half);
      index = select(through(beyond - 1.0F) <= target, beyond, index);
    }
    return index + clamp((target - before(index)) / weight(index), 0.0F, 0.999F);
  }

 private:
  GLINTKIT_INLINE Real weight(Real index) const { return through(index) - before(index); }
  GLINTKIT_INLINE Real through(Real index) const { return gather_float(table, row, index); }
  GLINTKIT_INLINE Real before(Real index) const {
    return select(index > 0.0F, through(max(index - 1.0F, 0.0F)), 0.0F);
  }
};

/// A table that is read linearly is a mixture of tents. This spreads a draw over its entry's tent.
template <class Real>
GLINTKIT_INLINE Real under_tent(Real drawn) {
  const Real side = 2.0F * fraction_of(drawn) - 1.0F;
  const Real offset = 1.0F - sqrt(1.0F - abs(side));
  return floor(drawn) + 0.5F + select(side < 0.0F, -offset, offset);
}

}  // namespace glintkit::detail
