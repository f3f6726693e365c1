// The glint lobe's own schedules on a GPU.
#pragma once

#include "cuda/device.cuh"
#include "lobes/glint/distribution.h"

namespace glintkit::detail::cuda {

void run_list(Device& device, const GlintNormals& normals, Quantity quantity,
              const SampleList& list, const OutputView& out);
void run_grid(Device& device, const GlintNormals& normals, const Grid& grid, const OutputView& out);

}  // namespace glintkit::detail::cuda
