// From a pixel's footprint to two pyramid levels, and its filter ellipse on each.
#pragma once

#include "model/glint_model.h"

namespace glintkit {

template <class Real>
struct Footprint {
  Vec2<Real> dx, dy;  // duv/dx and duv/dy
};

/// A footprint after the anisotropy clamp, placed between two levels of the pyramid.
template <class Real>
struct PyramidFootprint {
  Vec2<Real> major, minor;
  Real level;  // the finer one
  Real blend;  // the share of the coarser one
  Real taint;

  /// The share of level + step, for a step of 0 or 1.
  GLINTKIT_INLINE Real share(int step) const { return step == 0 ? 1.0F - blend : blend; }
};

template <class Real>
GLINTKIT_INLINE PyramidFootprint<Real> place_in_pyramid(const GlintModel& glint,
                                                        const Footprint<Real>& footprint) {
  const Mask<Real> in_order = dot(footprint.dx, footprint.dx) >= dot(footprint.dy, footprint.dy);
  const Vec2<Real> major = select(in_order, footprint.dx, footprint.dy);
  Vec2<Real> minor = select(in_order, footprint.dy, footprint.dx);
  const Real major2 = dot(major, major);
  const Real given2 = dot(minor, minor);
  const Real least2 = major2 * (1 / square(glint.max_anisotropy));
  const Vec2<Real> across = Vec2<Real>{-major.y, major.x} * Real(1 / glint.max_anisotropy);
  const Real stretch = max(sqrt(least2) * inverse_sqrt(max(given2, 1e-36F)), 1.0F);
  minor = select(given2 > 1e-36F, minor * stretch, across);

  const auto top = static_cast<float>(glint.lut.shape.levels - 1);
  const Real lambda = max(top + 0.5F * log2(clamp(max(given2, least2), 1e-36F, 1e36F)), 0.0F);
  const Real bad = taint(footprint.dx) + taint(footprint.dy);
  const Real size =
      abs(footprint.dx.x) + abs(footprint.dx.y) + abs(footprint.dy.x) + abs(footprint.dy.y);
  // A point, a vast footprint and a non-finite one all become a point on a smooth level.
  const Mask<Real> has_glints = size + bad > 0.0F && lambda < last_glint_level + 1;
  const Real placed = select(has_glints, lambda, last_glint_level + 1);
  const Vec2<Real> none{0.0F, 0.0F};
  return {select(has_glints, major, none), select(has_glints, minor, none), floor(placed),
          placed - floor(placed), bad};
}

template <class Real>
GLINTKIT_INLINE Real cells_per_uv(const GlintModel& glint, Real level) {
  return power_of_two(static_cast<float>(glint.lut.shape.levels - 1) - level);
}

/// The EWA filter in cells, as a stack of sheared rows:
/// r^2 = (ds - shear dt)^2 / half_width^2 + dt^2 / reach.y^2.
template <class Real>
struct Ellipse {
  Vec2<Real> reach;  // half the bounding box
  Real half_width;   // of the middle row
  Real shear;
  Real s_falloff, t_falloff;  // the two reciprocals above

  GLINTKIT_INLINE Real area() const { return pi * half_width * reach.y; }

  /// The unnormalised weight of the cell at (ds, dt) from the centre.
  GLINTKIT_INLINE Real weight(Real ds, Real dt) const {
    return row_weight(ds - shear * dt, dt * dt * t_falloff);
  }

  /// The same, `along` cells from the middle of a row whose own share of r^2 is `row_r2`.
  GLINTKIT_INLINE Real row_weight(Real along, Real row_r2) const {
    constexpr float rim = 0.135335283F;  // exp(-2)
    return max(exp2((along * along * s_falloff + row_r2) * (-2 * log2_e)) - rim, 0.0F);
  }
};

template <class Real>
GLINTKIT_INLINE Ellipse<Real> filter_ellipse(const GlintModel& glint,
                                             const PyramidFootprint<Real>& footprint, Real level) {
  const Real scale = cells_per_uv(glint, level);
  const Vec2<Real> a = footprint.major * scale;
  const Vec2<Real> b = footprint.minor * scale;
  const Real ss = a.x * a.x + b.x * b.x + 1.0F;
  const Real tt = a.y * a.y + b.y * b.y + 1.0F;
  // ss tt - st^2 would cancel for long diagonal footprints.
  const Real determinant = square(a.x * b.y - a.y * b.x) + ss + tt - 1.0F;
  const Real t_falloff = 1.0F / tt;
  return {{sqrt(ss), sqrt(tt)},
          sqrt(determinant * t_falloff),
          (a.x * a.y + b.x * b.y) * t_falloff,
          tt / determinant,
          t_falloff};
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
  return small_to_bits(small_floor(clamp(cost_classes - steps, 0.0F, cost_classes - 1.0F)));
}

}  // namespace glintkit
