#pragma once

#include "cuda/device.cuh"
#include "lobes/flakes/distribution.h"

namespace glintkit::detail::cuda {

void run_grid(Device& device, const FlakesNormals& flakes, const Grid& grid, const OutputView& out);

}  // namespace glintkit::detail::cuda
