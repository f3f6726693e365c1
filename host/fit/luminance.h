#pragma once

#include "host/capture.h"

namespace glintkit {

/// The one channel that the fit matches.
struct Luminance {
  std::vector<float> pixels;  // NaN where the photograph is not finite
  float white;                // the level at which both photograph and renders are clipped
  float ceiling;              // the largest value in any channel, hot pixels aside
  double clipped_fraction;
  std::int64_t non_finite_pixels;
  std::int64_t hot_pixels;  // above the level at which others clip; they count as clipped
};

inline constexpr float luminance_weights[] = {0.2126F, 0.7152F, 0.0722F};

/// Throws for a photograph that is black, uniform or mostly clipped.
Luminance luminance_of(const Photograph& photograph);

}  // namespace glintkit
