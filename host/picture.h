// Simulated photographs of a paint.
#pragma once

#include "host/lut.h"
#include "host/rgb.h"
#include "model/tint.h"

namespace glintkit {

inline constexpr float luminance_weights[] = {red_luminance, green_luminance, blue_luminance};

/// Each has a luminance of about 1.
struct Colors {
  Rgb flakes{1, 1, 1}, base{1, 1, 1}, coat{1, 1, 1};
  double sparkle_tint = 0;  // how far single sparkles stray from the flakes' colour, from 0 to 1

  Appearance in_channel(Appearance appearance, int channel) const;
};

/// All that is needed to draw a photograph.
struct Picture {
  Frame frame;
  Appearance appearance;
  Colors colors;
};

struct FlashScene {
  int width = 512, height = 512;
  double fov_deg = 50;
  double alpha = 0.2, log_density = 18;
  double blur_px = 0.8;
  int seed = 0;
};

/// A coated blue metallic paint under a flash, with shot and read noise, exposed so that the coat's
/// highlight clips.
Picture flash_picture(const FlashScene& scene);

/// Linear pixels, as (height, width, 3).
std::vector<float> render(const Picture& picture, const Lut& lut, const Device& device = {});

}  // namespace glintkit
