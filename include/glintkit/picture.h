// Simulated photographs of a paint.
#pragma once

#include <glintkit/lut.h>

#include <optional>

namespace glintkit {

namespace detail {
struct PictureModel;
}

/// All that is needed to draw a photograph: the paint, the rig and the camera.
struct Picture {
  std::shared_ptr<const detail::PictureModel> model;
};

struct FlashScene {
  int width = 512, height = 512;
  double fov_deg = 50;
  double alpha = 0.2, log_density = 18;
  double blur_px = 0.8;
  int seed = 0;
  std::optional<double> density;  // draws Flakes with a tail of 0.5, in place of the Glint
};

/// A coated blue metallic paint under a flash, with shot and read noise, exposed so that the coat's
/// highlight clips.
Picture flash_picture(const FlashScene& scene);

/// Linear pixels, as (height, width, 3).
std::vector<float> render(const Picture& picture, const Lut& lut, const Device& device = {});

}  // namespace glintkit
