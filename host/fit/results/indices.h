// Sparkle as a photograph shows it, with no model of the paint.
#pragma once

#include "host/fit/photograph/prepared.h"
#include "model/photograph/camera.h"

namespace glintkit::detail {

/// The sensor gives the noise that a sparkle must stand clear of, and the geometry the area.
SparkleIndices sparkle_indices(const PreparedPhotograph& prepared, const Geometry& geometry,
                               const Sensor& sensor);

}  // namespace glintkit::detail
