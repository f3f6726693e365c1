// The fit's image steps, for each instruction set.
#include "backend/simulation/camera_jobs.h"
#include "backend/simulation/summary_jobs.h"
#include "cpu/kernels.h"

namespace glintkit::detail::cpu {

using GLINTKIT_ISA::Isa;
template struct Compiled<Isa, Rows<DrawPattern>>;
template struct Compiled<Isa, Rows<JoinCorners>>;
template struct Compiled<Isa, Rows<Blur>>;
template struct Compiled<Isa, Rows<Expose>>;
template struct Compiled<Isa, Rows<Demosaic>>;
template struct Compiled<Isa, Rows<Process>>;
template struct Compiled<Isa, Rows<DrawReference>>;
template struct Compiled<Isa, Rows<Unpack>>;
template struct Compiled<Isa, Rows<Relate>>;
template struct Compiled<Isa, Rows<Halve>>;
template struct Compiled<Isa, Rows<SumColumns>>;
template struct Compiled<Isa, Rows<SumZones>>;

}  // namespace glintkit::detail::cpu
