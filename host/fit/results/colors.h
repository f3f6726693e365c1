// Colours, read off the photographs once their luminance has been fitted.
#pragma once

#include "host/fit/problem/problem.h"

namespace glintkit::detail {

struct FittedColors {
  Colors colors;
  Estimates estimates;  // flake_red, base_green, sparkle_tint and so on; none for grey photographs
};

FittedColors fit_colors(const FitProblem& problem, const Eigen::VectorXd& x, const Lut& lut,
                        bool has_sparkle);

}  // namespace glintkit::detail
