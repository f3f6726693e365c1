// Jobs over a list, one sample to a thread.
#include "cuda/list_kernels.cuh"

namespace glintkit::cuda {
namespace {

constexpr int block_threads = 128;

/// Jobs wait on memory and on the LUT, so more warps are worth spilling some registers.
template <class Job>
constexpr int least_blocks = 8;
template <bool Glints>
constexpr int least_blocks<RenderPixel<Glints>> = 6;

template <class Job>
__global__ void __launch_bounds__(block_threads, least_blocks<Job>)
    operation_kernel(const __grid_constant__ EachSample<Job> each) {
  if (const std::int64_t i = thread_index(); i < each.list.count) {
    each(i);
  }
}

}  // namespace

void launch_operation(const Operation& operation, const WideList& list, const Output& out,
                      cudaStream_t stream) {
  std::visit(
      [&]<class Job>(const Job& job) {
        launch(operation_kernel<Job>, blocks_for(list.count, block_threads), block_threads, stream,
               EachSample<Job>{job, operation.fields, list, out});
      },
      operation.job);
}

}  // namespace glintkit::cuda
