// Jobs over a list, one sample to a thread.
#include "cuda/device.cuh"
#include "cuda/list_kernels.cuh"

namespace glintkit::cuda {

void launch_operation(const Operation& operation, const WideList& list, const Output& out,
                      cudaStream_t stream) {
  constexpr int block_threads = 128;
  std::visit(
      [&]<class Job>(const Job& job) {
        launch(index_kernel<EachSample<Job>>, blocks_for(list.count, block_threads), block_threads,
               stream, EachSample<Job>{job, operation.fields, list, out}, list.count);
      },
      operation.job);
}

}  // namespace glintkit::cuda
