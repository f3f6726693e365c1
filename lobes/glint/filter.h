// The glint lobe at one place: the EWA-filtered cells of two pyramid levels, blended.
#pragma once

#include "lobes/glint/cell.h"

namespace glintkit::detail {

/// The weighted sum of one level's cells, for N directions.
template <int N, class Real>
struct FilterSum {
  const Slope<Real> (&slopes)[N];
  Real total_weight = 0.0F;
  Real sums[N] = {};

  template <class Reading>
  GLINTKIT_INLINE void add(const Reading& reading, Real weight) {
    total_weight = total_weight + weight;
    for (int n = 0; n < N; ++n) {
      sums[n] = sums[n] + weight * reading(n).value(slopes[n]);
    }
  }

  GLINTKIT_INLINE void add(const LutView& lut, const Cell<Real>& cell, Real weight) {
    add([&](int n) { return read_cell(lut, cell, slopes[n], weight); }, weight);
  }
};

/// Calls `visit(cell, seed, weight)` for each cell under an ellipse.
template <bool MayBeEmpty = true, class Glint, class Real, class Visit>
GLINTKIT_INLINE void each_cell(const Glint& glint, Real level, const Ellipse<Real>& ellipse,
                               const CellPosition<Real>& centre, Visit visit) {
  const CellLevel<Real, MayBeEmpty> cells(glint, level);
  CellWalk<Real> walk(ellipse, centre, cells.lattice());
  if constexpr (NumberTraits<Real>::lanes == 1) {
    while (walk.next()) {
      visit(cells[walk.index()], walk.index(), walk.weight());
    }
  } else {
    // A cell's state is one long chain of dependent steps. A CPU overlaps such chains only in a
    // short loop, so states are found for several cells before their values.
    constexpr int batch = 32;
    for (int count = batch; count == batch;) {
      Bits<Real> seeds[batch];
      Real weights[batch];
      for (count = 0; count < batch && walk.next(); ++count) {
        seeds[count] = walk.index();
        weights[count] = walk.weight();
      }
      Cell<Real> states[batch];
      for (int i = 0; i < count; ++i) {
        states[i] = cells[seeds[i]];
      }
      for (int i = 0; i < count; ++i) {
        visit(states[i], seeds[i], weights[i]);
      }
    }
  }
}

/// The same for a footprint's finer level (step 0) or its coarser one (step 1).
template <class Glint, class Real, class Visit>
GLINTKIT_INLINE void each_cell(const Glint& glint, const Vec2<Real>& uv,
                               const PyramidFootprint<Real>& footprint, int step, Visit visit) {
  const Real level = footprint.level + static_cast<float>(step);
  each_cell(glint, level, filter_ellipse(glint, footprint, level),
            cell_position(glint, periodic_uv(glint, uv), level), visit);
}

/// Finds the state of each cell under an ellipse from its seed.
template <bool MayBeEmpty>
struct HashedCells {
  template <int N, class Real>
  GLINTKIT_INLINE void visit(const GlintModel& glint, Real level, const Ellipse<Real>& ellipse,
                             const CellPosition<Real>& centre, FilterSum<N, Real>& sum) const {
    each_cell<MayBeEmpty>(glint, level, ellipse, centre,
                          [&](const Cell<Real>& cell, Bits<Real> /*seed*/, Real weight) {
                            sum.add(glint.lut, cell, weight);
                          });
  }
};

/// N directions share the walk and each cell's state.
template <class Glint, class Cells, int N, class Real>
GLINTKIT_INLINE void glint_values(const Glint& glint, const Cells& cells, const Vec2<Real>& uv,
                                  const PyramidFootprint<Real>& footprint,
                                  const Slope<Real> (&slopes)[N], Real (&values)[N]) {
  for (Real& value : values) {
    value = taint(uv) + footprint.taint;
  }
  const Vec2<Real> periodic = periodic_uv(glint, uv);
  const int steps = footprint.steps();
  for (int step = 0; step < steps; ++step) {
    const Real level = footprint.level + static_cast<float>(step);
    FilterSum<N, Real> sum{slopes};
    cells.visit(glint, level, filter_ellipse(glint, footprint, level),
                cell_position(glint, periodic, level), sum);
    const Real share = footprint.share(glint, step) / sum.total_weight;
    for (int n = 0; n < N; ++n) {
      values[n] = values[n] + share * sum.sums[n];
    }
  }
  for (int n = 0; n < N; ++n) {
    values[n] = values[n] * slopes[n].scale;
  }
}

template <class Cells, class Real>
GLINTKIT_INLINE Real glint_value(const GlintModel& glint, const Cells& cells, Quantity quantity,
                                 const Vec2<Real>& uv, const Footprint<Real>& footprint,
                                 const Directions<Real>& d) {
  const Slope<Real> slope[1] = {glint_slope(glint, quantity, d)};
  Real value[1];
  glint_values(glint, cells, uv, place_in_pyramid(glint, footprint), slope, value);
  return value[0];
}

template <class Real>
GLINTKIT_INLINE Real glint_value(const GlintModel& glint, Quantity quantity, const Vec2<Real>& uv,
                                 const Footprint<Real>& footprint, const Directions<Real>& d) {
  return glint.relative_area < 1
             ? glint_value(glint, HashedCells<true>{}, quantity, uv, footprint, d)
             : glint_value(glint, HashedCells<false>{}, quantity, uv, footprint, d);
}

}  // namespace glintkit::detail
