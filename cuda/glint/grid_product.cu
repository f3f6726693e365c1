// The product of filter weights and cell values, on tensor cores. A warp takes one patch
// of UVs and one footprint. Its weights wait in shared memory while it goes through the directions.
#include <algorithm>

#include "cuda/glint/patch_weights.cuh"

namespace glintkit::detail::cuda {
namespace {

constexpr int block_warps = 2;
constexpr int resident_blocks = 8;  // with more, registers spill
constexpr int groups_at_once = 2;
using Sums = float[4][4];  // for one group of directions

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

/// A warp's results for one group, on their way to rows that are not aligned.
struct Staging {
  float results[patch_uvs][group_directions + 4];
  std::int64_t start[patch_uvs];
};

/// Where a lane's results go: two UVs, each with eight directions of every group. If Aligned, every
/// row is float32 and starts on 16 bytes.
template <bool Aligned>
struct Rows {
  std::int64_t start[2];  // negative for a UV past the last
  float taint[2];
  Staging* staging;

  __device__ void write(const Sums& sums, const CellValues& values, int first_direction,
                        const OutputView& out) const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const int column = 16 * half + 4 * (lane() % 4);
      const int first = first_direction + column;
      const float4 scale = __ldg(reinterpret_cast<const float4*>(values.scales + first));
#pragma unroll
      for (int r = 0; r < 2; ++r) {
        const int i = 2 * r + half;
        const float4 four{sums[0][i] * scale.x + taint[r], sums[1][i] * scale.y + taint[r],
                          sums[2][i] * scale.z + taint[r], sums[3][i] * scale.w + taint[r]};
        if constexpr (!Aligned) {
          *reinterpret_cast<float4*>(&staging->results[lane() / 4 + 8 * r][column]) = four;
        } else if (start[r] >= 0 && first < values.directions) {
          // Results are not read again, so they should leave the cache first.
          __stcs(reinterpret_cast<float4*>(static_cast<float*>(out.data) + start[r] + first), four);
        }
      }
    }
    if constexpr (!Aligned) {
      __syncwarp();
      if (const int direction = first_direction + lane(); direction < values.directions) {
#pragma unroll 4
        for (int row = 0; row < patch_uvs; ++row) {
          if (const std::int64_t row_start = staging->start[row]; row_start >= 0) {
            out.write(row_start + direction, staging->results[row][lane()]);
          }
        }
      }
      __syncwarp();
    }
  }
};

template <int Groups, class Rows>
__device__ void multiply(const Step* steps, int count, const CellValues& values,
                         int first_direction, const Rows& rows, const OutputView& out) {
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
    rows.write(sums[group], values, first_direction + group * group_directions, out);
  }
}

/// For the rare patch with more steps than there is room for: the weights are found again each
/// time.
template <class Rows>
__device__ void multiply_unstored(const GlintModel& glint, const TabulatedFootprint& footprint,
                                  const Vec2<float> (&uv)[2], const CellValues& values,
                                  int first_direction, const Rows& rows, const OutputView& out) {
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
  rows.write(total, values, first_direction, out);
}

template <bool Aligned>
__global__ void __launch_bounds__(block_warps* warp_size, resident_blocks)
    product_kernel(const __grid_constant__ GlintModel glint, const __grid_constant__ Grid grid,
                   const std::uint32_t* __restrict__ order,
                   const TabulatedFootprint* __restrict__ footprints, unsigned footprint_count,
                   int room, const __grid_constant__ CellValues values, const OutputView out) {
  extern __shared__ Step block_steps[];
  const auto task = static_cast<unsigned>(thread_index() / warp_size);
  const TabulatedFootprint& footprint = footprints[task % footprint_count];
  const std::int64_t first_uv = std::int64_t{task / footprint_count} * patch_uvs;
  if (first_uv >= grid.uv_count) {
    return;
  }
  Vec2<float> uv[2];
  Rows<Aligned> rows;
  if constexpr (!Aligned) {
    __shared__ alignas(float4) Staging block_staging[block_warps];
    rows.staging = block_staging + threadIdx.x / warp_size;
  }
  for (int r = 0; r < 2; ++r) {
    const std::int64_t place = first_uv + lane() / 4 + 8 * r;
    const std::uint32_t index = order[lesser(place, grid.uv_count - 1)];
    uv[r] = periodic_uv(glint, grid.uv[index]);
    rows.start[r] =
        place < grid.uv_count ? grid.row(index, footprint.index) + values.first_direction : -1;
    rows.taint[r] = taint(grid.uv[index]) + footprint.taint;
    if constexpr (!Aligned) {
      rows.staging->start[lane() / 4 + 8 * r] = rows.start[r];
    }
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
  for (; direction + stride - group_directions < end; direction += stride) {
    multiply<groups_at_once>(steps, count, values, direction, rows, out);
  }
  for (; direction < end; direction += group_directions) {
    multiply<1>(steps, count, values, direction, rows, out);
  }
}

}  // namespace

void launch_product(const GlintModel& glint, const Grid& grid, const std::uint32_t* order,
                    const TabulatedFootprint* footprints, int footprint_count, double patch_pairs,
                    const CellValues& values, const OutputView& out, cudaStream_t stream) {
  // Shared memory takes from the cache and limits the warps, so it is sized to the footprints.
  constexpr int shared_bytes = (48 << 10) - block_warps * sizeof(Staging);
  constexpr int most_steps = shared_bytes / sizeof(Step) / batch_steps * batch_steps;
  const auto room = static_cast<int>(
      round_up(std::llround(min(1.25 * patch_pairs / 4 + 1, double{most_steps})), batch_steps));
  const int warps = std::min(most_steps / room, block_warps);
  const std::int64_t tasks = ceil_div(grid.uv_count, patch_uvs) * footprint_count;
  const bool aligned = out.precision == Precision::float32 && grid.direction_count() % 4 == 0 &&
                       reinterpret_cast<std::uintptr_t>(out.data) % sizeof(float4) == 0;
  const auto kernel = aligned ? product_kernel<true> : product_kernel<false>;
  launch_sharing(warps * room * sizeof(Step), kernel,
                 {blocks_for(tasks, warps), blocks_for(values.directions, task_directions)},
                 warps * warp_size, stream, glint, grid, order, footprints, footprint_count, room,
                 values, out);
}

}  // namespace glintkit::detail::cuda
