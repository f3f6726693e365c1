#pragma once

#include "backend/table.h"
#include "model/microfacets.h"

namespace glintkit {

/// The entries of an AlbedoTable. Each is baked once, on the CPU, so both back ends share it.
const Table& albedo_table(Distribution distribution, Masking masking, bool is_anisotropic);

}  // namespace glintkit
