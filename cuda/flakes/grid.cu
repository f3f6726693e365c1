// Grids of flakes. A warp takes one patch of UVs and one footprint, with a direction in each lane.
#include "cuda/flakes/schedule.cuh"
#include "cuda/lobe_kernels.cuh"
#include "cuda/uv_order.cuh"
#include "lobes/flakes/grid_patch.h"

namespace glintkit::detail::cuda {

namespace {

constexpr int block_warps = 2;
constexpr int resident_blocks = 8;

/// Most cells have no flake in reach, and lanes differ in which do. So each lane queues its own,
/// and the warp then adds a flake from every queue at once.
struct WarpLanes {
  using Real = float;
  static constexpr int width = warp_size;
  static constexpr int queue_size = 12;
  using Queues = NearFlake<float>[queue_size][warp_size];

  Queues& queues;
  int lane;

  __device__ Directions<float> directions(const Grid& grid, std::int64_t first) const {
    return grid.directions_at(first + lane);
  }

  __device__ void add_flakes(FlakePatch<float>& patch) const {
    NearFlake<float>* const first = &queues[0][lane];
    NearFlake<float>* next = first;
    patch.each_flake([&](const NearFlake<float>& flake, bool is_near) {
      *next = flake;  // cheaper than a branch
      next += is_near ? warp_size : 0;
      if (next == first + queue_size * warp_size) {
        next -= warp_size;
        patch.add(flake);
      }
    });
#pragma unroll 1
    for (const NearFlake<float>* each = first; each != next; each += warp_size) {
      patch.add(NearFlake(*each));
    }
  }

  /// Chooses the precision once, so that no branch comes between a patch's stores.
  template <class Each>
  __device__ void write(const OutputView& out, std::int64_t first, std::int64_t end,
                        Each each) const {
    const auto write_as = [&](Precision precision) {
      const OutputView own = OutputView{{out.data, precision, out.memory}}.from(first + lane);
      each([&](std::int64_t row, float value) { own.write(row, value); });
    };
    if (first + lane < end) {
      out.precision == Precision::float32 ? write_as(Precision::float32)
                                          : write_as(Precision::float16);
    }
  }
};

__global__ void __launch_bounds__(block_warps* warp_size, resident_blocks)
    patch_kernel(const __grid_constant__ FlakeTasks tasks) {
  __shared__ PatchUv uvs[block_warps][patch_uv_count];
  __shared__ WarpLanes::Queues queues[block_warps];
  const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  const std::int64_t task = thread_index() / warp_size;
  if (task >= tasks.count) {
    return;
  }
  if (lane < patch_uv_count) {
    uvs[warp][lane] = tasks.uv_of(task, lane);
  }
  __syncwarp();
  tasks.evaluate(task, uvs[warp], WarpLanes{queues[warp], lane});
}

}  // namespace

void run_grid(Device& device, const FlakesNormals& flakes, const Grid& grid,
              const OutputView& out) {
  // With few directions lanes would idle, and a small grid does not repay the sort.
  if (grid.look.is_plain() && (grid.direction_count() < 8 || grid.uv_count < 4 ||
                               grid.uv_count * grid.samples_per_uv() < (1 << 22))) {
    run_list(device, flakes, grid.quantity, grid.as_list(), out);
    return;
  }
  const auto order =
      patch_order(device, sorting_period, grid, find_bounds(device, sorting_period, grid));
  const FlakeTasks tasks{flakes, grid, order.data(), out};
  launch(patch_kernel, blocks_for(tasks.count, block_warps), block_warps * warp_size,
         device.stream(), tasks);
}

}  // namespace glintkit::detail::cuda
