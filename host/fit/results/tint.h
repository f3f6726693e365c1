// How much the sparkles' colours differ from one another.
#pragma once

#include "host/fit/problem/problem.h"

namespace glintkit::detail {

Estimate fit_tint(const FitProblem& problem, const Eigen::VectorXd& x, const Lut& lut,
                  const Colors& colors);

}  // namespace glintkit::detail
