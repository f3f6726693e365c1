// What a Picture holds.
#pragma once

#include <glintkit/picture.h>

#include "backend/simulation/simulator.h"
#include "model/microfacet/tint.h"

namespace glintkit::detail {

inline constexpr float luminance_weights[] = {red_luminance, green_luminance, blue_luminance};

/// Each has a luminance of about 1.
struct Colors {
  Rgb flakes{1, 1, 1}, base{1, 1, 1}, coat{1, 1, 1};
  double sparkle_tint = 0;  // how far single sparkles stray from the flakes' colour, from 0 to 1

  Appearance in_channel(Appearance appearance, int channel) const;
};

struct PictureModel {
  Frame frame;
  Appearance appearance;
  Colors colors;
};

}  // namespace glintkit::detail
