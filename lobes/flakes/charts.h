// Flakes on a surface that has no UVs: charts, which are planar projections of its position.
//
// A chart looks along one of a cube's 26 axes: to a face, an edge or a corner. A normal lies
// between one of each kind. Its charts share the flakes among them, each at its own share of the
// density. A sum of Poisson processes is one, so the blend loses no contrast and has no seam.
#pragma once

#include <array>

#include "model/math/frame.h"
#include "model/microfacet/directions.h"

namespace glintkit::detail {

struct Chart {
  float share;   // of the flakes and of the light
  float cosine;  // between the axis and the normal, which is the chart's area over the surface's
  TangentFrame<float> plane;    // whose z is the axis
  TangentFrame<float> shading;  // whose z is the normal

  Vec2<float> project(const Vec3<float>& w) const { return {dot(w, plane.x), dot(w, plane.y)}; }

  // Factors on the surface's own parameters.
  float density() const { return share / cosine; }
  float diameter() const { return sqrt(cosine); }
};

/// For a unit normal. The shares add up to 1, and a chart with a share lies within 38 degrees of
/// it.
std::array<Chart, 3> charts_about(const Vec3<float>& normal);

}  // namespace glintkit::detail
