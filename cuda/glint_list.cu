// Glints for a list of samples, one to a thread.
#include <algorithm>

#include "cuda/cell_table.cuh"
#include "cuda/list_kernels.cuh"

namespace glintkit::cuda {
namespace {

constexpr int block_threads = 128;
constexpr int resident_blocks = 9;  // with more, registers spill

/// A warp takes as long as its largest ellipse. Where a block's ellipses differ much in size, its
/// threads take its samples in order of size. Returns this thread's.
__device__ int sort_by_cost(const GlintModel& glint, const SampleList& list, std::int64_t first) {
  __shared__ int starts[cost_classes];
  __shared__ std::uint8_t order[block_threads];
  const Cursor<4> cursor = list.locate<4>(lesser(first + threadIdx.x, list.count - 1));
  const std::uint32_t own =
      cost_class(glint, place_in_pyramid(glint, list.footprint_at(cursor.sample[3])));
  if (threadIdx.x < cost_classes) {
    starts[threadIdx.x] = 0;
  }
  if (__syncthreads_count(own != __shfl_up_sync(whole_warp, own, 1)) < block_threads / 4) {
    return threadIdx.x;
  }
  const int rank = atomicAdd(&starts[own], 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int c = 0, start = 0; c < cost_classes; ++c) {
      const int size = starts[c];
      starts[c] = start;
      start += size;
    }
  }
  __syncthreads();
  order[starts[own] + rank] = threadIdx.x;
  __syncthreads();
  return order[threadIdx.x];
}

/// The pixels of a tile share more cells than those of a row, and so more of what is cached. A
/// block takes 32 x 4 pixels, except in the list's last rows.
__device__ std::int64_t sample_in_tile(CellTablePlan::Rows rows) {
  std::uint32_t column = blockIdx.x - __umulhi(blockIdx.x, rows.reciprocal) * rows.warps;
  column -= column >= rows.warps ? rows.warps : 0;
  const std::uint32_t first = blockIdx.x - column;
  if (first + rows.warps >= gridDim.x) {
    return thread_index();
  }
  const std::uint32_t row = threadIdx.x / warp_size;
  return std::int64_t{first} * block_threads +
         ((row * rows.warps + column) * warp_size + threadIdx.x % warp_size);
}

struct Sample {
  Vec3<float> light, view;
  Vec2<float> uv;
  Footprint<float> footprint;
};

/// Whole arrays in C order need no strides, and a UV or a footprint is one load.
bool is_plain(const SampleList& list) {
  return std::ranges::all_of(list.operands, [&](const Operand& operand) {
    const std::uintptr_t alignment = operand.components == 3 ? 4 : 4 * operand.components;
    return operand.is_packed(list.axes) &&
           reinterpret_cast<std::uintptr_t>(operand.data) % alignment == 0;
  });
}

__device__ Sample read_sample(const SampleList& list, bool plain, std::int64_t i) {
  if (plain) {
    const auto item = [&](SampleList::Role role, auto kind) {
      return reinterpret_cast<const decltype(kind)*>(list.operands[role].data) + (list.begin + i);
    };
    return {*item(SampleList::light, Vec3<float>{}), *item(SampleList::view, Vec3<float>{}),
            same_bits<Vec2<float>>(__ldcs(item(SampleList::uv, float2{}))),
            same_bits<Footprint<float>>(__ldcs(item(SampleList::footprint, float4{})))};
  }
  const Cursor<4> cursor = list.locate<4>(i);
  return {list.vector_at(SampleList::light, cursor.sample[0]),
          list.vector_at(SampleList::view, cursor.sample[1]), list.uv_at(cursor.sample[2]),
          list.footprint_at(cursor.sample[3])};
}

template <bool MayBeEmpty>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    glint_list_kernel(const __grid_constant__ GlintModel glint, Quantity quantity,
                      const __grid_constant__ SampleList list, bool plain,
                      const TabledCells<MayBeEmpty> cells, const Output out) {
  const CellTablePlan::Rows rows = cells.rows();
  const std::int64_t first = std::int64_t{blockIdx.x} * block_threads;
  const std::int64_t i =
      rows.warps > 1 ? sample_in_tile(rows) : first + sort_by_cost(glint, list, first);
  if (i < list.count) {
    const Sample sample = read_sample(list, plain, i);
    out.write(i, glint_value(glint, cells, quantity, sample.uv, sample.footprint,
                             directions(sample.light, sample.view)));
  }
}

}  // namespace

void launch_glint_list(const GlintModel& glint, Quantity quantity, const SampleList& list,
                       const Output& out, cudaStream_t stream) {
  const CellTable table(glint, list, stream);
  const auto run = [&]<bool MayBeEmpty>(const TabledCells<MayBeEmpty>& cells) {
    launch(glint_list_kernel<MayBeEmpty>, blocks_for(list.count, block_threads), block_threads,
           stream, glint, quantity, list, is_plain(list), cells, out);
  };
  glint.relative_area < 1 ? run(table.cells<true>()) : run(table.cells<false>());
}

}  // namespace glintkit::cuda
