// From the optimiser's solution to what a user reads.
#pragma once

#include "host/fit/mean/falloff.h"
#include "host/fit/results/flakes.h"

namespace glintkit::detail {

struct Findings {
  Solution solution;
  Solution with_optional;  // with the optional parameters free, needed or not
  std::vector<Explanation> other_falloffs;
  std::vector<VectorXd> rivals;  // other solutions that match about as well
  bool has_coat, has_sparkle, is_elliptical, converged;
  double density_lower_bound;  // if there is no sparkle
  RealFlakes flakes;
};

/// Fills in the result's parameters, status and warnings. It has its misfit already.
void judge(FitResult& result, const FitProblem& problem, const Findings& findings);

}  // namespace glintkit::detail
