// Grids whose UVs share few cells. A thread shares each cell's state among several directions.
#include "cuda/glint/grid_kernels.cuh"
#include "lobes/glint/filter.h"

namespace glintkit::detail::cuda {
namespace {

constexpr int block_threads = 128;

template <int N, class Cells>
__global__ void __launch_bounds__(block_threads)
    direct_kernel(const __grid_constant__ GlintModel glint, const __grid_constant__ Grid grid,
                  const Cells cells, const int* footprints, std::int64_t footprint_count,
                  const OutputView out) {
  // The footprint changes slowest, so that a warp's ellipses have one size.
  const std::int64_t groups = ceil_div(grid.direction_count(), N);
  const std::int64_t row = thread_index() / groups;
  const std::int64_t group = thread_index() - row * groups;
  const std::int64_t chosen = row / grid.uv_count;
  const std::int64_t uv = row - chosen * grid.uv_count;
  if (chosen >= footprint_count) {
    return;
  }
  const std::int64_t footprint = footprints == nullptr ? chosen : footprints[chosen];
  Slope<float> slopes[N];
#pragma unroll
  for (int n = 0; n < N; ++n) {
    slopes[n] = glint_slope(glint, grid.quantity, grid.directions_at(group + n * groups));
  }
  float values[N];
  glint_values(glint, cells, grid.uv[uv], place_in_pyramid(glint, grid.footprints[footprint]),
               slopes, values);
#pragma unroll
  for (int n = 0; n < N; ++n) {
    if (group + n * groups < grid.direction_count()) {
      out.write(grid.row(uv, footprint) + group + n * groups, values[n]);
    }
  }
}

}  // namespace

void launch_direct(const GlintModel& glint, const Grid& grid, const int* footprints,
                   std::int64_t footprint_count, const OutputView& out, cudaStream_t stream) {
  const std::int64_t rows = grid.uv_count * footprint_count;
  const std::int64_t directions = grid.direction_count();
  const auto run = [&]<class Cells>(const Cells& cells) {
    // Sharing more pays only once there are enough threads to fill the GPU.
    const int per_thread = directions > 4 && rows * directions >= (1 << 19) ? 8 : 4;
    launch(per_thread == 8 ? direct_kernel<8, Cells> : direct_kernel<4, Cells>,
           blocks_for(rows * ceil_div(directions, per_thread), block_threads), block_threads,
           stream, glint, grid, cells, footprints, footprint_count, out);
  };
  grid.look.is_tinted() ? run(TintedCells{grid.look.tint}) : run(HashedCells<true>{});
}

}  // namespace glintkit::detail::cuda
