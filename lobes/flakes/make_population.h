#pragma once

#include <glintkit/flakes.h>

#include "lobes/flakes/population.h"

namespace glintkit::detail {

Population make_population(double size_spread, FlakeShape shape, std::uint32_t seed);

}  // namespace glintkit::detail
