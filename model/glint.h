// The glint lobe at one place: the EWA-filtered cells of two pyramid levels, blended.
#pragma once

#include "model/cell.h"

namespace glintkit {

/// N directions share the walk and each cell's state.
template <bool MayBeEmpty, int N, class Real>
GLINTKIT_INLINE void glint_values(const GlintModel& glint, const Vec2<Real>& uv,
                                  const PyramidFootprint<Real>& footprint,
                                  const Slope<Real> (&slopes)[N], Real (&values)[N]) {
  for (Real& value : values) {
    value = taint(uv) + footprint.taint;
  }
  const Vec2<Real> periodic = periodic_uv(glint, uv);
  const int steps = any(footprint.blend > 0.0F) ? 2 : 1;
  for (int step = 0; step < steps; ++step) {
    const Real level = footprint.level + static_cast<float>(step);
    const CellLevel<Real, MayBeEmpty> cells(glint, level);
    CellWalk<Real> walk(filter_ellipse(glint, footprint, level),
                        cell_position(glint, periodic, level), cells.lattice());
    Real total_weight = 0.0F;
    Real sums[N];
    for (Real& sum : sums) {
      sum = 0.0F;
    }
    const auto add = [&](const Cell<Real>& cell, Real weight) {
      total_weight = total_weight + weight;
      for (int n = 0; n < N; ++n) {
        sums[n] = sums[n] + weight * cell_value(glint.lut, cell, slopes[n]);
      }
    };
    if constexpr (NumberTraits<Real>::lanes == 1) {
      while (walk.next()) {
        add(cells[walk.index()], walk.weight());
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
          add(states[i], weights[i]);
        }
      }
    }
    const Real share = footprint.share(glint, step) / total_weight;
    for (int n = 0; n < N; ++n) {
      values[n] = values[n] + share * sums[n];
    }
  }
  for (int n = 0; n < N; ++n) {
    values[n] = values[n] * slopes[n].scale;
  }
}

template <class Real>
GLINTKIT_INLINE Real glint_value(const GlintModel& glint, Quantity quantity, const Vec2<Real>& uv,
                                 const Footprint<Real>& footprint, const Directions<Real>& d) {
  const Slope<Real> slope[1] = {glint_slope(glint, quantity, d)};
  Real value[1];
  const PyramidFootprint<Real> placed = place_in_pyramid(glint, footprint);
  if (glint.relative_area < 1) {
    glint_values<true>(glint, uv, placed, slope, value);
  } else {
    glint_values<false>(glint, uv, placed, slope, value);
  }
  return value[0];
}

}  // namespace glintkit
