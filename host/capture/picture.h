// What a Picture holds.
#pragma once

#include <glintkit/picture.h>

#include "backend/backend.h"

namespace glintkit::detail {

struct PictureModel {
  Frame frame;
  Appearance appearance;
};

/// Textures are drawn by the very lobes that users' materials hold.
LobeFor lobes_for(Backend& backend, const Lut& lut);

}  // namespace glintkit::detail
