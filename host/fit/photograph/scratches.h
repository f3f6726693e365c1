// Finds scratches: lines too long for sparkles to form by chance.
#pragma once

#include "host/fit/photograph/pyramid.h"
#include "model/photograph/geometry.h"

namespace glintkit::detail {

/// Discs that cover the scratches of this level's breadth, bright or dark, straight or curved.
/// Those that are already NaN in `full` are passed over.
std::vector<Disc> find_scratches(const PyramidLevel& full, const PyramidLevel& level,
                                 float sparkle_width, const Geometry& geometry);

}  // namespace glintkit::detail
