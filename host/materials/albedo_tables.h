#pragma once

#include "host/materials/lobe_definition.h"

namespace glintkit::detail {

/// The entries of an AlbedoTable. Each is baked once, on the CPU, so both back ends share it.
const Table& albedo_table(const Lobe& lobe, Masking masking, bool is_anisotropic);

}  // namespace glintkit::detail
