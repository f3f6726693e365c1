// Compiled once for each instruction set.
#include "cpu/kernels.h"
#include "cpu/smooth/list_kernel.h"
#include "lobes/smooth/distribution.h"

namespace glintkit::detail::cpu {

using GLINTKIT_ISA::Isa;
template struct Compiled<Isa, JobSamples<SmoothNormals<GgxOf>>>;
template struct Compiled<Isa, LobeSamples<SmoothNormals<GgxOf>>>;
template struct Compiled<Isa, JobSamples<SmoothNormals<BeckmannOf>>>;
template struct Compiled<Isa, LobeSamples<SmoothNormals<BeckmannOf>>>;
template struct Compiled<Isa, JobSamples<SmoothNormals<FuzzOf>>>;
template struct Compiled<Isa, LobeSamples<SmoothNormals<FuzzOf>>>;
template struct Compiled<Isa, BareSamples>;

}  // namespace glintkit::detail::cpu
