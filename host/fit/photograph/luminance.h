#pragma once

#include <glintkit/capture.h>

#include <algorithm>

#include "backend/simulation/frame.h"
#include "host/capture/clipping.h"
#include "model/microfacet/tint.h"

namespace glintkit::detail {

/// Which of a photograph's pixels are in use, where they clip, and their luminance once clipped.
struct Luminance {
  std::vector<float> pixels;   // NaN where the photograph is masked or not finite
  Vec3<float> channel_whites;  // the levels at which both photograph and renders are clipped
  float white;                 // their luminance
  std::int64_t masked_pixels;
  std::int64_t non_finite_pixels;
  std::int64_t hot_pixels;  // above the level at which others clip; they count as clipped

  Vec3<float> clipped(const Vec3<float>& rgb) const {
    return {std::clamp(rgb.x, 0.0F, channel_whites.x), std::clamp(rgb.y, 0.0F, channel_whites.y),
            std::clamp(rgb.z, 0.0F, channel_whites.z)};
  }
};

inline Vec3<float> rgb_at(const Photograph& photograph, std::int64_t index) {
  const float* red = &photograph.pixels[index * photograph.channels];
  return photograph.channels == 3 ? Vec3<float>{red[0], red[1], red[2]} : grey(*red);
}

/// Throws for a photograph that is black, uniform or mostly clipped.
Luminance luminance_of(const Photograph& photograph);

}  // namespace glintkit::detail
