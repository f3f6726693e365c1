// Compiled once for each instruction set.
#include "cpu/glint/grid_kernel.h"
#include "cpu/glint/list_kernel.h"
#include "cpu/kernels.h"
#include "lobes/glint/lut/bake.h"

namespace glintkit::detail::cpu {

using GLINTKIT_ISA::Isa;
template struct Compiled<Isa, JobSamples<GlintNormals>>;
template struct Compiled<Isa, LobeSamples<GlintNormals>>;
template struct Compiled<Isa, Rows<DrawSparkle<GlintNormals>>>;
template struct Compiled<Isa, GlintTiles>;
template struct Compiled<Isa, Rows<DrawCentres>>;
template struct Compiled<Isa, Rows<SumSegments>>;
template struct Compiled<Isa, Rows<SumLevels>>;
template struct Compiled<Isa, Rows<NormalizeRows>>;

}  // namespace glintkit::detail::cpu
