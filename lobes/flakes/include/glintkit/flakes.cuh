// The flakes lobe inside a CUDA kernel of your own. Pass the kernel `model_on_gpu(flakes)` by
// value, and call `flakes_value<float>(model, quantity, uv, footprint, directions<float>(light,
// view))`.
#pragma once

#include <glintkit/detail/lobes/flakes/model.h>
#include <glintkit/flakes.h>

namespace glintkit {

using detail::directions;
using detail::Directions;
using detail::flakes_value;
using detail::FlakesModel;
using detail::Footprint;
using detail::Vec2;
using detail::Vec3;

}  // namespace glintkit
