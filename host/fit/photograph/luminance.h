#pragma once

#include <glintkit/capture.h>
#include "host/capture/picture.h"

namespace glintkit::detail {

/// The one channel that the fit matches.
struct Luminance {
  std::vector<float> pixels;  // NaN where the photograph is masked or not finite
  float white;                // the level at which both photograph and renders are clipped
  float ceiling;              // the largest value in any channel, hot pixels aside
  double clipped_fraction;    // of the pixels in use
  std::int64_t masked_pixels;
  std::int64_t non_finite_pixels;
  std::int64_t hot_pixels;  // above the level at which others clip; they count as clipped
};

/// Throws for a photograph that is black, uniform or mostly clipped.
Luminance luminance_of(const Photograph& photograph);

}  // namespace glintkit::detail
