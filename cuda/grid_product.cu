// The product of filter weights and cell values, on tensor cores.
//
// A warp takes 16 neighbouring UVs, one footprint and up to 32 x Groups directions. It steps
// through the box of cells around those UVs, four pairs at a time, and computes each weight in the
// very register where the m16n8k8 instruction wants it: lane 4g + c holds UVs g and g + 8 and pair
// c.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "cuda/grid_kernels.cuh"
#include "model/cell_walk.h"

namespace glintkit::cuda {
namespace {

namespace cg = cooperative_groups;

#ifndef X_PTHREADS
#define X_PTHREADS 128
#endif
#ifndef X_GROUPS
#define X_GROUPS 4
#endif
#ifndef X_PBLOCKS
#define X_PBLOCKS 4
#endif
constexpr int block_threads = X_PTHREADS;
constexpr int patch_uvs = patch_side * patch_side;
constexpr int group_directions = 32;
constexpr float weight_gain = 1024;  // keeps small weights clear of half's subnormals

__device__ void multiply_add(float (&sums)[4], const std::uint32_t (&weights)[2],
                             std::uint32_t values) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(weights[0]), "r"(weights[1]), "r"(values));
}

/// A UV in one level's table.
struct Centre {
  int s, t;
  Vec2<float> offset;
  float weight_scale;
};

struct Box {
  int first_pair, first_row, pairs_per_row, rows;
};

/// The cells that the warp's UVs reach. Those with a weight scale of 0 do not count.
__device__ Box box_around(const Centre (&centres)[2], const Vec2<float>& reach) {
  int low_s = INT_MAX, low_t = INT_MAX, high_s = 0, high_t = 0;
  for (const Centre& centre : centres) {
    if (centre.weight_scale > 0) {
      const auto last = [](float distance) { return -static_cast<int>(floor(-distance)) - 1; };
      low_s = ::min(low_s, centre.s - last(reach.x - centre.offset.x));
      low_t = ::min(low_t, centre.t - last(reach.y - centre.offset.y));
      high_s = ::max(high_s, centre.s + last(reach.x + centre.offset.x));
      high_t = ::max(high_t, centre.t + last(reach.y + centre.offset.y));
    }
  }
  const auto warp = cg::tiled_partition<warp_size>(cg::this_thread_block());
  const int first_pair = cg::reduce(warp, low_s, cg::less<int>()) >> 1;
  const int first_row = cg::reduce(warp, low_t, cg::less<int>());
  return {first_pair, first_row,
          (cg::reduce(warp, high_s, cg::greater<int>()) >> 1) - first_pair + 1,
          cg::reduce(warp, high_t, cg::greater<int>()) - first_row + 1};
}

/// `values` points at this lane's four directions of the table's first pair.
template <int Groups>
__device__ void accumulate(float (&sums)[Groups][4][4], const Centre (&centres)[2], const Box& box,
                           const TabulatedFootprint::Step& step, const std::uint32_t* values,
                           int pitch) {
  const Ellipse<float> ellipse = step.ellipse;
  Vec2<float> corner[2];
  for (int r = 0; r < 2; ++r) {
    corner[r] = {static_cast<float>(2 * box.first_pair - centres[r].s) - centres[r].offset.x,
                 static_cast<float>(box.first_row - centres[r].t) - centres[r].offset.y};
  }
  const int table_width = step.table.pairs_per_row;
  values += (std::int64_t{box.first_row} * table_width + box.first_pair) * pitch;
  const auto width = static_cast<float>(box.pairs_per_row);
  const auto count = static_cast<float>(box.pairs_per_row * box.rows);
  const auto lane_pair = static_cast<float>(threadIdx.x % 4);
  for (float first = 0; first < count; first += 4) {
    const float pair = min(first + lane_pair, count - 1);
    const float row = small_floor((pair + 0.5F) / width);
    const float column = pair - row * width;
    const auto* source = reinterpret_cast<const uint4*>(
        values + std::size_t{small_to_bits(row) * table_width + small_to_bits(column)} * pitch);
    uint4 loaded[Groups];
#pragma unroll
    for (int group = 0; group < Groups; ++group) {
      loaded[group] = __ldg(source + group * (group_directions / 4));
    }
    std::uint32_t weights[2];
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      const float scale = first + lane_pair < count ? centres[r].weight_scale : 0;
      const float ds = corner[r].x + 2 * column;
      const float dt = corner[r].y + row;
      weights[r] = same_bits<std::uint32_t>(
          __floats2half2_rn(ellipse.weight(ds, dt) * scale, ellipse.weight(ds + 1, dt) * scale));
    }
#pragma unroll
    for (int group = 0; group < Groups; ++group) {
      multiply_add(sums[group][0], weights, loaded[group].x);
      multiply_add(sums[group][1], weights, loaded[group].y);
      multiply_add(sums[group][2], weights, loaded[group].z);
      multiply_add(sums[group][3], weights, loaded[group].w);
    }
  }
}

/// What normalises one UV's weights on one level.
__device__ float weight_scale(const GlintModel& glint, const TabulatedFootprint::Step& step,
                              const Vec2<float>& uv) {
  float total = 0;
  CellWalk<float> walk(step.ellipse, cell_position(glint, uv, step.table.level));
  while (walk.next()) {
    total += walk.weight();
  }
  return weight_gain * step.share / total;
}

template <int Groups>
__device__ void write_row(const float (&sums)[Groups][4][4], int r, const float* scales,
                          float row_taint, int directions_left, const Output& out) {
  const bool aligned = out.holds_aligned_floats();
#pragma unroll
  for (int k = 0; k < 2 * Groups; ++k) {
    const int first = k * (group_directions / 2);
    const float4 four = __ldg(reinterpret_cast<const float4*>(scales + first));
    const float scale[] = {four.x, four.y, four.z, four.w};
    float results[4];
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      results[j] = sums[k / 2][j][2 * r + k % 2] * scale[j] * (1 / weight_gain) + row_taint;
    }
    if (aligned && first + 4 <= directions_left) {
      __stcs(static_cast<float4*>(out.from(first).data), same_bits<float4>(results));
    } else {
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        if (first + j < directions_left) {
          out.write(first + j, results[j]);
        }
      }
    }
  }
}

template <int Groups>
__global__ void __launch_bounds__(block_threads, X_PBLOCKS)
    product_kernel(const __grid_constant__ GlintModel glint, const __grid_constant__ Grid grid,
                   const UvBounds bounds, const std::uint32_t* __restrict__ order,
                   const TabulatedFootprint* __restrict__ footprints, unsigned footprint_count,
                   const CellValues values, const Output out) {
  constexpr int warp_directions = Groups * group_directions;
  const auto task = static_cast<unsigned>(thread_index() / warp_size);
  const unsigned slices = (values.directions + warp_directions - 1) / warp_directions;
  const int first_direction = task % slices * warp_directions;
  const TabulatedFootprint& footprint = footprints[task / slices % footprint_count];
  const std::int64_t first_uv = std::int64_t{task / slices / footprint_count} * patch_uvs;
  if (first_uv >= grid.uv_count) {
    return;
  }
  const int g = threadIdx.x % warp_size / 4;
  const int c = threadIdx.x % 4;

  std::uint32_t uv_index[2];
  Vec2<float> uv[2];
  float row_taint[2];
  for (int r = 0; r < 2; ++r) {
    uv_index[r] = order[lesser(first_uv + g + 8 * r, grid.uv_count - 1)];
    uv[r] = bounds.inside(grid.uv[uv_index[r]]);
    row_taint[r] = taint(grid.uv[uv_index[r]]) + footprint.taint;
  }
  // The four lanes that share two UVs each normalise one of them on one level.
  const float own_scale = weight_scale(glint, footprint.steps[c / 2], c % 2 == 0 ? uv[0] : uv[1]);

  // Columns 2c and 2c + 1 of a result go to lane c. Loading them from directions 4c and 16 + 4c on
  // makes each store of a UV's four lanes contiguous.
  const int loaded_direction = first_direction + 4 * (g / 2) + 16 * (g % 2);
  float sums[Groups][4][4] = {};
  for (int k = 0; k < 2 && footprint.steps[k].share > 0; ++k) {
    const TabulatedFootprint::Step& step = footprint.steps[k];
    Centre centres[2];
    for (int r = 0; r < 2; ++r) {
      const CellPosition<float> position = cell_position(glint, uv[r], step.table.level);
      centres[r] = {static_cast<int>(position.s) - step.table.first_s,
                    static_cast<int>(position.t) - step.table.first_t, position.offset,
                    __shfl_sync(whole_warp, own_scale, 2 * k + r, 4)};
    }
    const Vec2<float> reach = step.ellipse.reach;
    const Box whole = box_around(centres, reach);
    // Where the order jumps, the box is mostly empty, and each UV gets a box of its own.
    const bool apart = static_cast<float>(whole.pairs_per_row) * static_cast<float>(whole.rows) >
                       patch_uvs * (reach.x + 2) * (2 * reach.y + 1);
    for (int part = 0; part < (apart ? patch_uvs : 1); ++part) {
      Centre taken[2] = {centres[0], centres[1]};
      for (int r = 0; r < 2; ++r) {
        taken[r].weight_scale = apart && g + 8 * r != part ? 0 : taken[r].weight_scale;
      }
      accumulate(
          sums, taken, apart ? box_around(taken, reach) : whole, step,
          values.pairs + std::size_t{step.table.first_pair} * values.pitch + loaded_direction,
          values.pitch);
    }
  }

  const int direction = first_direction + 4 * c;
#pragma unroll
  for (int r = 0; r < 2; ++r) {
    if (first_uv + g + 8 * r < grid.uv_count) {
      write_row(
          sums, r, values.scales + direction, row_taint[r], values.directions - direction,
          out.from(grid.row(uv_index[r], footprint.index) + values.first_direction + direction));
    }
  }
}

}  // namespace

void launch_product(const GlintModel& glint, const Grid& grid, const UvBounds& bounds,
                    const std::uint32_t* order, const TabulatedFootprint* footprints,
                    int footprint_count, const CellValues& values, const Output& out,
                    cudaStream_t stream) {
  const auto run = [&](auto kernel, int groups) {
    const std::int64_t warps = ceil_div(grid.uv_count, patch_uvs) * footprint_count *
                               ceil_div(values.directions, groups * group_directions);
    launch(kernel, blocks_for(warps * warp_size, block_threads), block_threads, stream, glint, grid,
           bounds, order, footprints, footprint_count, values, out);
  };
  if (values.directions > 2 * group_directions) {
    run(product_kernel<X_GROUPS>, X_GROUPS);
  } else if (values.directions > group_directions) {
    run(product_kernel<2>, 2);
  } else {
    run(product_kernel<1>, 1);
  }
}

}  // namespace glintkit::cuda
