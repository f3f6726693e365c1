// How the CPU shares out a grid of flakes.
#pragma once

#include "cpu/lobe_kernels.h"
#include "lobes/flakes/grid_patch.h"

namespace glintkit::detail::cpu {

void run_grid(Device& device, const FlakesNormals& flakes, const Grid& grid, const OutputView& out);

}  // namespace glintkit::detail::cpu
