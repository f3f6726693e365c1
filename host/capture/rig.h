// From how a camera, a light and a sample stand to a photograph's Geometry.
#pragma once

#include <glintkit/capture.h>

#include "model/photograph/geometry.h"

namespace glintkit::detail {

/// Throws for a rig that cannot be.
Geometry geometry_of(const Rig& rig);

/// For a rig with a free pose.
Geometry geometry_with_highlight(const Rig& rig, const Vec2<double>& pixel, Pose pose);

/// The side, in UV units, of a square with the area of this pixel.
double pixel_size(const Geometry& geometry, const Vec2<float>& pixel);

}  // namespace glintkit::detail
