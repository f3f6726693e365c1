// Colours, read off the photographs once their luminance has been fitted.
#pragma once

#include "host/fit/unknowns.h"

namespace glintkit {

struct FittedColors {
  Colors colors;
  Estimates estimates;  // flake_red, base_green, sparkle_tint and so on; none for grey photographs
};

FittedColors fit_colors(const Unknowns& unknowns, const Eigen::VectorXd& x, const Lut& lut,
                        bool has_sparkle);

}  // namespace glintkit
