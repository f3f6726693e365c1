// Leaves out what is not the paint: labels, dust and scratches. Sparkles are bright specks too, so
// whatever is in doubt stays in.
#pragma once

#include <string>

#include "host/fit/photograph/luminance.h"
#include "model/photograph/geometry.h"

namespace glintkit::detail {

/// Each search masks what it finds in `luminance`.
struct Blemishes {
  std::vector<std::int64_t> pixels;  // their indices
  std::vector<std::string> kinds;    // in words

  void leave_out_foreign_areas(const Photograph& photograph, Luminance& luminance,
                               const Frame& frame);

  /// `highlight` need only be roughly right. What covers much of a sample is its own texture, and
  /// stays in.
  void leave_out_dust_and_scratches(Luminance& luminance, const Frame& frame,
                                    const Geometry& geometry, bool has_free_pose,
                                    Vec2<float> highlight);
};

}  // namespace glintkit::detail
