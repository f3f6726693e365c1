// Glints for a list of samples, one to a thread.
#include "cuda/glint/cell_table.cuh"
#include "cuda/glint/schedule.cuh"
#include "cuda/sample_io.cuh"

namespace glintkit::detail::cuda {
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

template <bool MayBeEmpty>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    glint_list_kernel(const __grid_constant__ GlintModel glint, Quantity quantity,
                      const __grid_constant__ SampleList list, bool plain,
                      const TabledCells<MayBeEmpty> cells, const OutputView out) {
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

void run_list(Device& device, const GlintNormals& normals, Quantity quantity,
              const SampleList& list, const OutputView& out) {
  const GlintModel& glint = normals.glint;
  device.run_on_gpu(
      list, 1, out, [&](const SampleList& part, const OutputView& target, cudaStream_t stream) {
        const CellTable table(glint, part, stream);
        const auto run = [&]<bool MayBeEmpty>(const TabledCells<MayBeEmpty>& cells) {
          launch(glint_list_kernel<MayBeEmpty>, blocks_for(part.count, block_threads),
                 block_threads, stream, glint, quantity, part, is_plain(part), cells, target);
        };
        glint.relative_area < 1 ? run(table.cells<true>()) : run(table.cells<false>());
      });
}

}  // namespace glintkit::detail::cuda
