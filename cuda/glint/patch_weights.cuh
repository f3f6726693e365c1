// The filter weights of a patch of 16 neighbouring UVs, found by one warp.
//
// It steps through the cells around the UVs four pairs at a time, and computes each weight in the
// lane where the m16n8k8 instruction wants it: lane 4g + c holds UVs g and g + 8 and pair c.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "cuda/glint/grid_kernels.cuh"

namespace glintkit::detail::cuda {

namespace cg = cooperative_groups;

inline constexpr int patch_uvs = patch_side * patch_side;
inline constexpr int group_directions = 32;
inline constexpr int task_directions = 1024;
inline constexpr int batch_steps = 4;  // whose loads are in flight together

/// Four pairs of cells: where their values are, and their weights for 16 UVs.
struct Step {
  uint2 weights[warp_size];
  std::uint32_t places[4];
};

__device__ inline int lane() { return threadIdx.x % warp_size; }

__device__ inline uint2 packed(const float2 (&weights)[2], const float (&scale)[2]) {
  return {half_pair(weights[0].x * scale[0], weights[0].y * scale[0]),
          half_pair(weights[1].x * scale[1], weights[1].y * scale[1])};
}

/// The cells of one level that a patch reaches.
class PatchCells {
 public:
  __device__ PatchCells(const GlintModel& glint, const TabulatedFootprint::Step& level,
                        const Vec2<float> (&uv)[2])
      : level_(level) {
    for (int r = 0; r < 2; ++r) {
      const CellPosition<float> position = cell_position(glint, uv[r], level.table.level);
      s_[r] = static_cast<int>(position.s) - level.table.first_s;
      t_[r] = static_cast<int>(position.t) - level.table.first_t;
      offset_[r] = position.offset;
    }
  }

  /// Calls visit(pair, weights) for each step that has any weight. `scale` normalises the weights.
  template <class Visit>
  __device__ void walk(Visit visit, float (&scale)[2]) const {
    const Ellipse<float> ellipse = level_.ellipse;
    float totals[2] = {};
    bool taken[2] = {true, true};
    Box box = box_around(taken);
    // Where the order of UVs jumps, the box is mostly empty, and each UV gets a box of its own.
    const bool apart =
        box.width * box.rows > patch_uvs * (ellipse.reach.x + 2) * (2 * ellipse.reach.y + 1);
    for (int part = 0; part < (apart ? patch_uvs : 1); ++part) {
      if (apart) {
        taken[0] = lane() / 4 == part;
        taken[1] = lane() / 4 + 8 == part;
        box = box_around(taken);
      }
      Vec2<float> corner[2];
      for (int r = 0; r < 2; ++r) {
        corner[r] = {
            taken[r] ? static_cast<float>(2 * box.first_pair - s_[r]) - offset_[r].x : 1e6F,
            static_cast<float>(box.first_row - t_[r]) - offset_[r].y};
      }
      const int table_width = level_.table.pairs_per_row;
      const std::uint32_t origin =
          level_.table.first_pair + box.first_row * table_width + box.first_pair;
      const float per_row = 1 / box.width;
      for (int first = 0, end = static_cast<int>(box.width * box.rows); first < end; first += 4) {
        // Pairs past the end lie below the box, where no UV has weight and the table has a margin.
        const float pair = static_cast<float>(first + lane() % 4);
        const Floor<float> row = Floor(pair + 0.5F, per_row);
        const float column = pair - row.value() * box.width;
        float2 weights[2];
        for (int r = 0; r < 2; ++r) {
          const float ds = corner[r].x + 2 * column;
          const float dt = corner[r].y + row.value();
          weights[r] = {ellipse.weight(ds, dt), ellipse.weight(ds + 1, dt)};
        }
        const float sums[] = {weights[0].x + weights[0].y, weights[1].x + weights[1].y};
        totals[0] += sums[0];
        totals[1] += sums[1];
        if (__any_sync(whole_warp, sums[0] + sums[1] > 0)) {
          visit(origin + row.bits() * table_width + Floor(column).bits(), weights);
        }
      }
    }
    for (int r = 0; r < 2; ++r) {
      totals[r] += __shfl_xor_sync(whole_warp, totals[r], 1);
      totals[r] += __shfl_xor_sync(whole_warp, totals[r], 2);
      scale[r] = level_.share / totals[r];
    }
  }

 private:
  struct Box {
    int first_pair, first_row;
    float width, rows;
  };

  __device__ Box box_around(const bool (&taken)[2]) const {
    const Vec2<float> reach = level_.ellipse.reach;
    const auto within = [](float distance) {
      return -static_cast<int>(Floor(-distance).bits()) - 1;
    };
    int low_s = INT_MAX, low_t = INT_MAX, high_s = 0, high_t = 0;
    for (int r = 0; r < 2; ++r) {
      if (taken[r]) {
        low_s = ::min(low_s, s_[r] - within(reach.x - offset_[r].x));
        low_t = ::min(low_t, t_[r] - within(reach.y - offset_[r].y));
        high_s = ::max(high_s, s_[r] + within(reach.x + offset_[r].x));
        high_t = ::max(high_t, t_[r] + within(reach.y + offset_[r].y));
      }
    }
    const auto warp = cg::tiled_partition<warp_size>(cg::this_thread_block());
    const int first_pair = cg::reduce(warp, low_s, cg::less<int>()) >> 1;
    const int first_row = cg::reduce(warp, low_t, cg::less<int>());
    return {
        first_pair, first_row,
        static_cast<float>((cg::reduce(warp, high_s, cg::greater<int>()) >> 1) - first_pair + 1),
        static_cast<float>(cg::reduce(warp, high_t, cg::greater<int>()) - first_row + 1)};
  }

  const TabulatedFootprint::Step& level_;
  int s_[2], t_[2];
  Vec2<float> offset_[2];
};

/// Stores the patch's steps, padded to whole batches. Returns their number, which may exceed the
/// room.
__device__ inline int store_steps(const GlintModel& glint, const TabulatedFootprint& footprint,
                                  const Vec2<float> (&uv)[2], const CellValues& values, Step* steps,
                                  int room) {
  int count = 0;
  for (int k = 0; k < 2 && footprint.steps[k].share > 0; ++k) {
    const int first = count;
    float scale[2];
    PatchCells(glint, footprint.steps[k], uv)
        .walk(
            [&](std::uint32_t pair, const float2(&weights)[2]) {
              Step& step = steps[::min(count++, room - 1)];
              step.weights[lane()] = packed(weights, {weight_gain, weight_gain});
              step.places[lane() % 4] = values.place(pair);
              if (footprint.steps[k].prefetches) {
                // Lane g fetches group g, so all but the first wait for the cache and not for
                // memory.
                const int direction = ::min(
                    blockIdx.y * task_directions + lane() / 4 * group_directions, values.pitch - 1);
                asm volatile("prefetch.global.L2 [%0];" ::"l"(values.pairs + pair * values.pitch +
                                                              direction));
              }
            },
            scale);
    for (int i = first; i < ::min(count, room); ++i) {
      const uint2 raw = steps[i].weights[lane()];
      steps[i].weights[lane()] = packed({{from_half(raw.x), from_half(raw.x >> 16U)},
                                         {from_half(raw.y), from_half(raw.y >> 16U)}},
                                        scale);
    }
  }
  for (; count % batch_steps != 0 && count < room; ++count) {
    steps[count].weights[lane()] = {0, 0};
    steps[count].places[lane() % 4] = 0;
  }
  __syncwarp();
  return count;
}

}  // namespace glintkit::detail::cuda
