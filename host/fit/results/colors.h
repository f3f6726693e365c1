// Colours, read off the photographs once their luminance has been fitted.
#pragma once

#include "host/fit/problem/problem.h"

namespace glintkit::detail {

struct FittedColors {
  Colors colors;
  Estimates estimates;  // flake_red, base_green, sparkle_tint and so on; none for grey photographs
};

FittedColors fit_colors(const FitProblem& problem, const VectorXd& x, const Lut& lut,
                        bool has_sparkle);

/// How much the sparkles' colours differ from one another.
Estimate fit_tint(const FitProblem& problem, const VectorXd& x, const Lut& lut,
                  const Colors& colors);

}  // namespace glintkit::detail
