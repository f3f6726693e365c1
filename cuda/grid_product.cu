// The product of filter weights and cell values, on tensor cores.
//
// A warp takes a patch of 16 neighbouring UVs and one footprint. It steps through the cells around
// them four pairs at a time, and computes each weight in the lane where the m16n8k8 instruction
// wants it: lane 4g + c holds UVs g and g + 8 and pair c. The weights wait in shared memory while
// the warp goes through the directions.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <algorithm>

#include "cuda/grid_kernels.cuh"

namespace glintkit::cuda {
namespace {

namespace cg = cooperative_groups;

constexpr int block_warps = 4;
constexpr int resident_blocks = 4;  // with more, registers spill
constexpr int groups_at_once = 2;
constexpr int patch_uvs = patch_side * patch_side;
constexpr int group_directions = 32;
constexpr int task_directions = 1024;
constexpr int batch_steps = 4;  // whose loads are in flight together

using Sums = float[4][4];  // for one group of directions

/// Four pairs of cells: where their values are, and their weights for 16 UVs.
struct Step {
  uint2 weights[warp_size];
  std::uint32_t places[4];
};

__device__ int lane() { return threadIdx.x % warp_size; }

__device__ void multiply_add(Sums& sums, uint2 weights, uint4 values) {
  const std::uint32_t columns[] = {values.x, values.y, values.z, values.w};
#pragma unroll
  for (int j = 0; j < 4; ++j) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+f"(sums[j][0]), "+f"(sums[j][1]), "+f"(sums[j][2]), "+f"(sums[j][3])
        : "r"(weights.x), "r"(weights.y), "r"(columns[j]));
  }
}

/// Columns 2c and 2c + 1 of a result go to lane c. Taking them from directions 4c and 16 + 4c on
/// makes each store by a UV's four lanes contiguous.
__device__ uint4 load_values(const CellValues& values, std::uint32_t place, int first_direction) {
  const int own = (lane() / 8 * 4 + lane() / 4 % 2 * 16) & (values.pitch - 1);
  // Volatile, like the products, or the compiler saves registers by waiting for each load in turn.
  uint4 words;
  asm volatile("ld.global.nc.v4.u32 {%0,%1,%2,%3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "l"(values.pairs + first_direction + (place ^ own)));
  return words;
}

__device__ uint2 packed(const float2 (&weights)[2], const float (&scale)[2]) {
  const auto pair = [&](int r) {
    return same_bits<std::uint32_t>(
        __floats2half2_rn(weights[r].x * scale[r], weights[r].y * scale[r]));
  };
  return {pair(0), pair(1)};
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
      for (float first = 0; first < box.width * box.rows; first += 4) {
        // Pairs past the end lie below the box, where no UV has weight and the table has a margin.
        const float pair = first + static_cast<float>(lane() % 4);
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
__device__ int store_steps(const GlintModel& glint, const TabulatedFootprint& footprint,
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
      steps[i].weights[lane()] = packed(
          {__half22float2(same_bits<__half2>(raw.x)), __half22float2(same_bits<__half2>(raw.y))},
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

/// In one store where the address allows. Results are not read again, so they bypass the cache.
__device__ inline void write_up_to_four(const Output& out, const float (&values)[4], int count) {
  const auto address = reinterpret_cast<std::uintptr_t>(out.data);
  if (count >= 4 && out.precision == Precision::float32 && address % sizeof(float4) == 0) {
    __stcs(static_cast<float4*>(out.data), same_bits<float4>(values));
  } else if (count >= 4 && out.precision == Precision::float16 && address % sizeof(uint2) == 0) {
    const auto pair = [&](int i) { return to_half(values[i]) | (to_half(values[i + 1]) << 16U); };
    __stcs(static_cast<uint2*>(out.data), uint2{pair(0), pair(2)});
  } else {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (i < count) {
        out.write(i, values[i]);
      }
    }
  }
}

/// Where a lane's results go: two UVs, each with eight directions of every group.
struct Rows {
  std::int64_t start[2];  // negative for a UV past the last
  float taint[2];

  __device__ void write(const Sums& sums, const CellValues& values, int first_direction,
                        const Output& out, bool is_regular) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int first = first_direction + 16 * half + 4 * (lane() % 4);
      const float4 four = __ldg(reinterpret_cast<const float4*>(values.scales + first));
      const float scale[] = {four.x, four.y, four.z, four.w};
#pragma unroll
      for (int r = 0; r < 2; ++r) {
        float results[4];
#pragma unroll
        for (int j = 0; j < 4; ++j) {
          results[j] = sums[j][2 * r + half] * scale[j] + taint[r];
        }
        if (is_regular) {
          __stcs(reinterpret_cast<float4*>(static_cast<float*>(out.data) + start[r] + first),
                 same_bits<float4>(results));
        } else if (start[r] >= 0) {
          write_up_to_four(out.from(start[r] + first), results, values.directions - first);
        }
      }
    }
  }
};

template <int Groups, bool Regular>
__device__ void multiply(const Step* steps, int count, const CellValues& values,
                         int first_direction, const Rows& rows, const Output& out) {
  Sums sums[Groups] = {};
  for (const Step* batch = steps; batch < steps + count; batch += batch_steps) {
    uint4 loaded[batch_steps][Groups];
#pragma unroll
    for (int i = 0; i < batch_steps; ++i) {
#pragma unroll
      for (int group = 0; group < Groups; ++group) {
        loaded[i][group] = load_values(values, batch[i].places[lane() % 4],
                                       first_direction + group * group_directions);
      }
    }
#pragma unroll
    for (int i = 0; i < batch_steps; ++i) {
#pragma unroll
      for (int group = 0; group < Groups; ++group) {
        multiply_add(sums[group], batch[i].weights[lane()], loaded[i][group]);
      }
    }
  }
#pragma unroll
  for (int group = 0; group < Groups; ++group) {
    rows.write(sums[group], values, first_direction + group * group_directions, out, Regular);
  }
}

/// For the rare patch with more steps than there is room for: the weights are found again each
/// time.
__device__ void multiply_unstored(const GlintModel& glint, const TabulatedFootprint& footprint,
                                  const Vec2<float> (&uv)[2], const CellValues& values,
                                  int first_direction, const Rows& rows, const Output& out) {
  Sums total = {};
  for (int k = 0; k < 2 && footprint.steps[k].share > 0; ++k) {
    Sums sums = {};
    float scale[2];
    PatchCells(glint, footprint.steps[k], uv)
        .walk(
            [&](std::uint32_t pair, const float2(&weights)[2]) {
              multiply_add(sums, packed(weights, {weight_gain, weight_gain}),
                           load_values(values, values.place(pair), first_direction));
            },
            scale);
    for (int j = 0; j < 4; ++j) {
      for (int i = 0; i < 4; ++i) {
        total[j][i] += sums[j][i] * scale[i / 2];
      }
    }
  }
  rows.write(total, values, first_direction, out, false);
}

__global__ void __launch_bounds__(block_warps* warp_size, resident_blocks)
    product_kernel(const __grid_constant__ GlintModel glint, const __grid_constant__ Grid grid,
                   const std::uint32_t* __restrict__ order,
                   const TabulatedFootprint* __restrict__ footprints, unsigned footprint_count,
                   int room, const __grid_constant__ CellValues values, const Output out) {
  extern __shared__ Step block_steps[];
  const auto task = static_cast<unsigned>(thread_index() / warp_size);
  const TabulatedFootprint& footprint = footprints[task % footprint_count];
  const std::int64_t first_uv = std::int64_t{task / footprint_count} * patch_uvs;
  if (first_uv >= grid.uv_count) {
    return;
  }
  Vec2<float> uv[2];
  Rows rows;
  for (int r = 0; r < 2; ++r) {
    const std::int64_t place = first_uv + lane() / 4 + 8 * r;
    const std::uint32_t index = order[lesser(place, grid.uv_count - 1)];
    uv[r] = periodic_uv(glint, grid.uv[index]);
    rows.start[r] =
        place < grid.uv_count ? grid.row(index, footprint.index) + values.first_direction : -1;
    rows.taint[r] = taint(grid.uv[index]) + footprint.taint;
  }
  Step* steps = block_steps + threadIdx.x / warp_size * room;
  const int count = store_steps(glint, footprint, uv, values, steps, room);
  int direction = blockIdx.y * task_directions;
  const int end = ::min(direction + task_directions, values.directions);
  if (count > room) {
    for (; direction < end; direction += group_directions) {
      multiply_unstored(glint, footprint, uv, values, direction, rows, out);
    }
    return;
  }
  constexpr int stride = groups_at_once * group_directions;
  const bool is_regular = out.precision == Precision::float32 &&
                          reinterpret_cast<std::uintptr_t>(out.data) % 16 == 0 &&
                          grid.direction_count() % 4 == 0 && first_uv + patch_uvs <= grid.uv_count;
  for (; is_regular && direction + stride <= end; direction += stride) {
    multiply<groups_at_once, true>(steps, count, values, direction, rows, out);
  }
  for (; direction + stride - group_directions < end; direction += stride) {
    multiply<groups_at_once, false>(steps, count, values, direction, rows, out);
  }
  for (; direction < end; direction += group_directions) {
    multiply<1, false>(steps, count, values, direction, rows, out);
  }
}

}  // namespace

void launch_product(const GlintModel& glint, const Grid& grid, const std::uint32_t* order,
                    const TabulatedFootprint* footprints, int footprint_count, double patch_pairs,
                    const CellValues& values, const Output& out, cudaStream_t stream) {
  // Shared memory takes from the cache and limits the warps, so it is sized to the footprints.
  constexpr int shared_bytes = 48 << 10;
  constexpr int most_steps = shared_bytes / sizeof(Step) / batch_steps * batch_steps;
  const auto room = static_cast<int>(
      round_up(std::llround(min(1.25 * patch_pairs / 4 + 1, double{most_steps})), batch_steps));
  const int warps = std::min(most_steps / room, block_warps);
  const std::int64_t tasks = ceil_div(grid.uv_count, patch_uvs) * footprint_count;
  product_kernel<<<{blocks_for(tasks, warps), blocks_for(values.directions, task_directions)},
                   warps * warp_size, warps * room * sizeof(Step), stream>>>(
      glint, grid, order, footprints, footprint_count, room, values, out);
  check(cudaGetLastError());
}

}  // namespace glintkit::cuda
