// Finds dust and scratches. Sparkles are bright specks too, so whatever is in doubt stays in.
#pragma once

#include "host/fit/photograph/luminance.h"

namespace glintkit::detail {

struct Blemishes {
  std::vector<std::int64_t> pixels;  // their indices
  bool has_dust = false, has_scratch = false;
};

/// Masks them in `luminance`. `highlight` need only be roughly right. Throws if they cover most of
/// it.
Blemishes leave_out_blemishes(Luminance& luminance, const Frame& frame, bool has_free_pose,
                              Vec2<float> highlight);

}  // namespace glintkit::detail
