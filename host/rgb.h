#pragma once

#include <array>

namespace glintkit {

/// Linear, with the primaries of sRGB.
using Rgb = std::array<double, 3>;

}  // namespace glintkit
