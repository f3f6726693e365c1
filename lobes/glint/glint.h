// What the bindings and the tests need of a Glint, beyond its public header.
#pragma once

#include <glintkit/glint.h>

#include "host/materials/lobe_definition.h"
#include "lobes/glint/model.h"

namespace glintkit::detail {

const LobeKind& glint_kind();

Glint make_glint(const ParameterValues& values, Lut lut);

/// With its LUT where that device reads it.
GlintModel model_on(const Glint& glint, const Device& device = {Device::Kind::cpu});

}  // namespace glintkit::detail
