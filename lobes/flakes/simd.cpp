// Compiled once for each instruction set.
#include "cpu/flakes/grid_kernel.h"
#include "cpu/kernels.h"

namespace glintkit::detail::cpu {

using GLINTKIT_ISA::Isa;
template struct Compiled<Isa, JobSamples<FlakesNormals>>;
template struct Compiled<Isa, LobeSamples<FlakesNormals>>;
template struct Compiled<Isa, Rows<DrawSparkle<FlakesNormals>>>;
template struct Compiled<Isa, Rows<DrawCells<FlakesOneByOne>>>;
template struct Compiled<Isa, FlakeTasks>;

}  // namespace glintkit::detail::cpu
