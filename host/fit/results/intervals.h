// A solution's reported numbers, with their 95% intervals.
#pragma once

#include "host/fit/estimate/estimate.h"

namespace glintkit::detail {

/// Where the solution would have been, had the photographs' luck been otherwise: one column for
/// each draw. Without bounds, their covariance is the sandwich's.
MatrixXd draw_solutions(const Linearization& linear, const Hypothesis& hypothesis, int count);

/// Fills in the parameters and the colours.
ModelFit with_intervals(const FitProblem& problem, const Solution& solution);

}  // namespace glintkit::detail
