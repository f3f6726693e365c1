// From the estimates to what a user reads: the status, what is undetermined, and advice.
#pragma once

#include "host/fit/estimate/estimate.h"

namespace glintkit::detail {

/// What the fit found, beside its estimates.
struct Findings {
  const FitProblem& problem;
  const Solution& best;
  bool is_elliptical;
  /// The least log density whose sparkle a smooth photograph could hide. Else NaN.
  double least_log_density = NAN;
};

/// The result has its models' estimates and likeness. This withdraws those that the capture does
/// not determine, and fills in the rest of it but for the photographs.
void diagnose(FitResult& result, const Findings& findings);

}  // namespace glintkit::detail
