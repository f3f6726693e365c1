// From a pixel's footprint to two pyramid levels, and its filter ellipse on each.
#pragma once

#include "lobes/glint/model.h"

namespace glintkit::detail {

/// A footprint after the anisotropy clamp, placed between two levels of the pyramid.
template <class Real>
struct PyramidFootprint {
  Real uu, uv, vv;  // a a^T + b b^T, for its axes a and b
  Real cross;       // a x b
  Real level;       // the finer one
  Real blend;       // the share of the coarser one
  Real taint;

  /// How many levels the lanes need.
  GLINTKIT_INLINE int steps() const { return any(blend > 0.0F) ? 2 : 1; }

  /// The share of level + step, for a step of 0 or 1. The cells of a smooth level are never empty,
  /// so the relative area comes in here.
  template <class Glint>
  GLINTKIT_INLINE Real share(const Glint& glint, int step) const {
    const Mask<Real> has_glints = level <= glint.last_level - static_cast<float>(step);
    return (step == 0 ? 1.0F - blend : blend) * select(has_glints, Real(1.0F), glint.relative_area);
  }
};

template <class Real>
GLINTKIT_INLINE PyramidFootprint<Real> place_in_pyramid(const GlintModel& glint,
                                                        const Footprint<Real>& footprint) {
  const Mask<Real> in_order = dot(footprint.dx, footprint.dx) >= dot(footprint.dy, footprint.dy);
  const Vec2<Real> major = select(in_order, footprint.dx, footprint.dy);
  Vec2<Real> minor = select(in_order, footprint.dy, footprint.dx);
  const Real major2 = dot(major, major);
  const Real given2 = dot(minor, minor);
  const Real least2 = major2 * square(glint.least_aspect);
  const Vec2<Real> across = Vec2<Real>{-major.y, major.x} * Real(glint.least_aspect);
  const Real stretch = max(sqrt(least2) * inverse_sqrt(max(given2, 1e-36F)), 1.0F);
  minor = select(given2 > 1e-36F, minor * stretch, across);

  const Real lambda =
      max(glint.unit_level + 0.5F * log2(clamp(max(given2, least2), 1e-36F, 1e36F)), 0.0F);
  const Real bad = taint(footprint.dx) + taint(footprint.dy);
  const Real size =
      abs(footprint.dx.x) + abs(footprint.dx.y) + abs(footprint.dy.x) + abs(footprint.dy.y);
  // A point, a vast footprint and a non-finite one all become a point on a smooth level.
  const Mask<Real> has_glints = size + bad > 0.0F && lambda < glint.last_level + 1;
  const Real placed = select(has_glints, lambda, last_glint_level + 1);
  const auto kept = [&](Real moment) { return select(has_glints, moment, 0.0F); };
  return {kept(major.x * major.x + minor.x * minor.x),
          kept(major.x * major.y + minor.x * minor.y),
          kept(major.y * major.y + minor.y * minor.y),
          kept(major.x * minor.y - major.y * minor.x),
          floor(placed),
          placed - floor(placed),
          bad};
}

template <class Real>
GLINTKIT_INLINE Real cells_per_uv(const GlintModel& glint, Real level) {
  return power_of_two(glint.lut.top_level - level);
}

/// The EWA filter in cells, as a stack of sheared rows:
/// r^2 = (ds - shear dt)^2 / half_width^2 + dt^2 / reach.y^2.
/// Distances are scaled so that the weight exp(-2 r^2) is a power of two of their squares.
template <class Real>
struct Ellipse {
  static constexpr float root_decay = 1.69864360F;  // sqrt(2 / ln 2)

  Vec2<Real> reach;  // half the bounding box
  Real shear;
  Real t_scale;   // root_decay / reach.y
  Real s_length;  // half_width / root_decay
  Real s_scale;   // 1 / s_length

  GLINTKIT_INLINE Real area() const { return (pi * root_decay) * s_length * reach.y; }

  /// What a row at the scaled distance `across` leaves of 1 - r^2, scaled.
  GLINTKIT_INLINE static Real room(Real across) { return square(root_decay) - across * across; }
  GLINTKIT_INLINE Real half_span(Real room) const { return s_length * sqrt(room); }

  /// The unnormalised weight of a cell at the scaled distance `along` from the middle of its row.
  GLINTKIT_INLINE static Real row_weight(Real along, Real room) {
    constexpr float rim = 0.135335283F;  // exp(-2)
    return saturated(exp2(room - along * along), rim, -rim);
  }

  /// The same, for the cell at (ds, dt) from the centre.
  GLINTKIT_INLINE Real weight(Real ds, Real dt) const {
    return row_weight((ds - shear * dt) * s_scale, room(dt * t_scale));
  }
};

template <class Real>
GLINTKIT_INLINE Ellipse<Real> filter_ellipse(const GlintModel& glint,
                                             const PyramidFootprint<Real>& footprint, Real level) {
  const Real scale2 = square(cells_per_uv(glint, level));
  const Real ss = footprint.uu * scale2 + 1.0F;
  const Real tt = footprint.vv * scale2 + 1.0F;
  // ss tt - st^2 would cancel for long diagonal footprints.
  const Real determinant = square(footprint.cross * scale2) + ss + tt - 1.0F;
  const Real inverse_reach = inverse_sqrt(tt);
  const Real inverse_tt = square(inverse_reach);
  const Real s_length2 = determinant * inverse_tt * (1 / square(Ellipse<Real>::root_decay));
  const Real s_scale = inverse_sqrt(s_length2);
  return {{sqrt(ss), tt * inverse_reach},
          footprint.uv * scale2 * inverse_tt,
          Ellipse<Real>::root_decay * inverse_reach,
          s_length2 * s_scale,
          s_scale};
}

/// About how many cells a sample visits: what its cost is proportional to.
template <class Real>
GLINTKIT_INLINE Real expected_cells(const GlintModel& glint,
                                    const PyramidFootprint<Real>& footprint) {
  const Real coarse = filter_ellipse(glint, footprint, footprint.level + 1.0F).area();
  return filter_ellipse(glint, footprint, footprint.level).area() +
         select(footprint.blend > 0.0F, coarse, 0.0F);
}

inline constexpr int cost_classes = 64;

/// Lanes wait for the largest ellipse among them, so kernels group samples by this class.
/// Class 0 is the dearest, and the next has 9% fewer cells.
template <class Real>
GLINTKIT_INLINE Bits<Real> cost_class(const GlintModel& glint,
                                      const PyramidFootprint<Real>& footprint) {
  const Real steps = 8.0F * log2(expected_cells(glint, footprint) * (1 / pi));
  return Floor(Floor(clamp(cost_classes - steps, 0.0F, cost_classes - 1.0F)).value()).bits();
}

}  // namespace glintkit::detail
