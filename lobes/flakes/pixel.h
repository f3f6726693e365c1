// The ellipse in UV that a pixel's filter covers.
#pragma once

#include "model/microfacet/directions.h"

namespace glintkit::detail {

/// The filter is (1 - r^2)^2, where r^2 = d^T M^-1 d for an offset d, and M = a a^T + b b^T for the
/// footprint's rows a and b. Lengths are in multiples of `unit`, which keeps M within a float's
/// range.
template <class Real>
struct PixelEllipse {
  /// Where flakes crowd a long ellipse, it is shortened by up to this factor. See FlakeField.
  static constexpr float most_shortening = 4;

  Real unit;            // in UV units
  Real uu, uv, vv;      // M
  Real major2, minor2;  // its eigenvalues
  Real flake_radius;    // of the mean flake
  Real shortening;      // the most that this ellipse allows
  Mask<Real> has_area;  // a point sees point flakes only as their mean
  Real taint;

  GLINTKIT_INLINE PixelEllipse(const Footprint<Real>& footprint, Real diameter) {
    constexpr float least_unit = 1e-9F;
    constexpr float least_width2 = 0x1p-18F;  // gives a line some width
    const Real extent = abs(footprint.dx.x) + abs(footprint.dx.y) + abs(footprint.dy.x) +
                        abs(footprint.dy.y) + 0.5F * diameter;
    const Real scale = 1.0F / max(extent, least_unit);
    const Vec2<Real> a = footprint.dx * scale, b = footprint.dy * scale;
    unit = clamp(extent, least_unit, 1 / least_unit);
    uu = a.x * a.x + (b.x * b.x + least_width2);
    uv = a.x * a.y + b.x * b.y;
    vv = a.y * a.y + (b.y * b.y + least_width2);
    major2 = 0.5F * (uu + vv) + sqrt(0.25F * square(uu - vv) + square(uv));
    // uu vv - uv^2 would cancel for a long diagonal footprint.
    minor2 = (square(a.x * b.y - a.y * b.x) + least_width2 * (uu + vv - least_width2)) / major2;
    flake_radius = 0.5F * diameter * scale;
    shortening = clamp(sqrt(blurred2(major2) / blurred2(minor2)), 1.0F, most_shortening);
    has_area = extent > 0.0F;
    taint = detail::taint(footprint.dx) + detail::taint(footprint.dy);
  }

  /// A squared radius, once a flake's own has been added. A disc covers as much as a filter of 3
  /// times its squared radius.
  GLINTKIT_INLINE Real blurred2(Real radius2) const {
    return radius2 + 3.0F * square(flake_radius);
  }
};

}  // namespace glintkit::detail
