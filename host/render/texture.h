// What Textures and Environments hold.
#pragma once

#include <glintkit/scene.h>

#include "backend/backend.h"

namespace glintkit::detail {

struct TextureData {
  TextureData(const Shape& shape, std::span<const float> values);

  TextureView view(Backend& backend) const {
    return {backend.reachable(texels), layout.width, layout.height, layout.channels};
  }

  TextureView layout;  // without its texels
  float least, greatest;
  Table texels;
};

struct EnvironmentData {
  Texture map, density;
  std::unique_ptr<Table> sums;

  EnvironmentView view(Backend& backend, float turns, float intensity) const {
    return {map.data->view(backend), density.data->view(backend), backend.reachable(*sums), turns,
            intensity};
  }
};

/// Throws if no texture or render may have this size, so that a reader can refuse before it reads.
void check_image_size(std::int64_t width, std::int64_t height);

}  // namespace glintkit::detail
