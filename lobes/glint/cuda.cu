#include "cuda/glint/schedule.cuh"
#include "cuda/lobe_kernels.cuh"
#include "lobes/glint/lut/bake.h"

namespace glintkit::detail::cuda {

template std::unique_ptr<LobeKernels> make_kernels(Backend&, const GlintNormals&);

std::vector<std::uint16_t> bake_table(Backend& backend, const LutRecipe& recipe,
                                      const float* centres) {
  return detail::bake_table(device_of<Device>(backend), recipe, centres);
}

}  // namespace glintkit::detail::cuda
