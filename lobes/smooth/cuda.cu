#include "cuda/lobe_kernels.cuh"
#include "lobes/smooth/distribution.h"

namespace glintkit::detail::cuda {

template std::unique_ptr<LobeKernels> make_kernels(Backend&, const SmoothNormals<GgxOf>&);
template std::unique_ptr<LobeKernels> make_kernels(Backend&, const SmoothNormals<BeckmannOf>&);
template std::unique_ptr<LobeKernels> make_kernels(Backend&, const SmoothNormals<FuzzOf>&);

}  // namespace glintkit::detail::cuda
