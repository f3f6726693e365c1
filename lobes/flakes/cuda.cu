#include "cuda/flakes/schedule.cuh"
#include "cuda/lobe_kernels.cuh"

namespace glintkit::detail::cuda {

template std::unique_ptr<LobeKernels> make_kernels(Backend&, const FlakesNormals&);

}  // namespace glintkit::detail::cuda
