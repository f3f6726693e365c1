// The glint lobe inside a CUDA kernel of your own. Pass the kernel `model_on_gpu(glint)` by value,
// and call `glint_value<float>(model, quantity, uv, footprint, directions<float>(light, view))`.
#pragma once

#include <glintkit/detail/lobes/glint/filter.h>
#include <glintkit/glint.h>

namespace glintkit {

using detail::directions;
using detail::Directions;
using detail::Footprint;
using detail::glint_value;
using detail::GlintModel;
using detail::Vec2;
using detail::Vec3;

}  // namespace glintkit
