// Glints for unrelated samples, one to a thread.
#include "cuda/list_kernels.cuh"

namespace glintkit::cuda {
namespace {

constexpr int block_threads = 256;
constexpr int block_warps = block_threads / warp_size;
constexpr int most_rounds = 2;  // with more, sorted inputs push the LUT out of the cache

/// A warp takes as long as its largest ellipse. Where a block's ellipses differ much in size, this
/// puts its samples in order of size, and returns true.
__device__ bool sort_by_cost(const GlintModel& glint, const SampleList& list, std::int64_t first,
                             int count, std::uint16_t* order) {
  __shared__ int starts[cost_classes];
  const auto class_of = [&](int i) {
    const Cursor<4> cursor = list.locate<4>(first + ::min(i, count - 1));
    return cost_class(glint, place_in_pyramid(glint, list.footprint_at(cursor.sample[3])));
  };
  std::uint32_t classes[most_rounds] = {class_of(threadIdx.x)};
  if (threadIdx.x < cost_classes) {
    starts[threadIdx.x] = 0;
  }
  if (__syncthreads_count(classes[0] != __shfl_up_sync(whole_warp, classes[0], 1)) <
      block_threads / 4) {
    return false;
  }
  int ranks[most_rounds];
#pragma unroll
  for (int k = 0; k < most_rounds; ++k) {
    if (const int i = k * block_threads + threadIdx.x; i < count) {
      classes[k] = k == 0 ? classes[0] : class_of(i);
      ranks[k] = atomicAdd(&starts[classes[k]], 1);
    }
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int c = 0, start = 0; c < cost_classes; ++c) {
      const int size = starts[c];
      starts[c] = start;
      start += size;
    }
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < most_rounds; ++k) {
    if (const int i = k * block_threads + threadIdx.x; i < count) {
      order[starts[classes[k]] + ranks[k]] = i;
    }
  }
  __syncthreads();
  return true;
}

__global__ void __launch_bounds__(block_threads, 4)
    glint_list_kernel(const __grid_constant__ GlintModel glint, Quantity quantity,
                      const __grid_constant__ SampleList list, int rounds, const Output out) {
  __shared__ std::uint16_t order[block_threads * most_rounds];
  const std::int64_t first = std::int64_t{blockIdx.x} * block_threads * rounds;
  const int count = static_cast<int>(lesser(list.count - first, block_threads * rounds));
  const bool sorted = sort_by_cost(glint, list, first, count, order);
  const int warp = threadIdx.x / warp_size;
  for (int round = 0; round < rounds; ++round) {
    // To and fro, so that the warps share the dear samples evenly.
    const int turn = round % 2 == 0 ? warp : block_warps - 1 - warp;
    const int place = round * block_threads + turn * warp_size + threadIdx.x % warp_size;
    if (place < count) {
      const std::int64_t i = first + (sorted ? order[place] : place);
      const Cursor<4> cursor = list.locate<4>(i);
      out.write(i, glint_value(glint, quantity, list.uv_at(cursor.sample[2]),
                               list.footprint_at(cursor.sample[3]),
                               directions(list.vector_at(SampleList::light, cursor.sample[0]),
                                          list.vector_at(SampleList::view, cursor.sample[1]))));
    }
    __syncwarp();
  }
}

}  // namespace

void launch_glint_list(const GlintModel& glint, Quantity quantity, const SampleList& list,
                       const Output& out, cudaStream_t stream) {
  // Short lists need every sample on a thread of its own to fill the GPU.
  const int rounds = list.count < (1 << 20) ? 1 : most_rounds;
  launch(glint_list_kernel, blocks_for(list.count, block_threads * rounds), block_threads, stream,
         glint, quantity, list, rounds, out);
}

}  // namespace glintkit::cuda
