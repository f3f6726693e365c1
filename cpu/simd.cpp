// The fit's image steps, for each instruction set.
#include "cpu/kernels.h"

namespace glintkit::detail::cpu {

using GLINTKIT_ISA::Isa;
template struct Compiled<Isa, Rows<Shade>>;
template struct Compiled<Isa, Rows<BlurRows>>;
template struct Compiled<Isa, Rows<Expose>>;
template struct Compiled<Isa, Rows<DrawGuides>>;
template struct Compiled<Isa, Rows<Halve>>;
template struct Compiled<Isa, Rows<FindKeys>>;

}  // namespace glintkit::detail::cpu
