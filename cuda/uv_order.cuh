// Sorts a grid's UVs into patches of neighbours. UVs are first wrapped by `period`, a power of two.
#pragma once

#include "backend/arrays/uv_bounds.h"
#include "cuda/device.cuh"

namespace glintkit::detail::cuda {

/// It waits for the GPU.
UvBounds find_bounds(Device& device, float period, const Grid& grid);

/// The UVs' indices, so that each run of patch_side x patch_side lies close together.
Buffer<std::uint32_t> patch_order(Device& device, float period, const Grid& grid,
                                  const UvBounds& bounds);

}  // namespace glintkit::detail::cuda
