// For a CUDA kernel of your own, which calls `glint_value` from model/glint.h.
#pragma once

#include "host/glint.h"

namespace glintkit {

/// Pass it to the kernel by value. Its LUT stays on that GPU for as long as `glint` lives.
inline GlintModel model_on_gpu(const Glint& glint, int gpu = 0) {
  const Device device{Device::Kind::cuda, gpu};
  GlintModel model = glint.model();
  model.lut =
      glint.lut()->view_of(device.backend(device.choose(0))->reachable(glint.lut()->pairs()));
  return model;
}

}  // namespace glintkit
