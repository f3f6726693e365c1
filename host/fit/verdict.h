// From the optimiser's solution to what a user reads.
#pragma once

#include "host/fit/falloff.h"
#include "host/fit/flakes.h"

namespace glintkit {

struct Findings {
  Solution solution;
  Solution with_doubts;  // with the doubted parameters free, needed or not
  std::vector<Explanation> other_falloffs;
  std::vector<Eigen::VectorXd> rivals;  // other solutions that match about as well
  bool has_coat, has_sparkle, is_elliptical, converged;
  double density_lower_bound;  // if there is no sparkle
  RealFlakes flakes;
};

/// Fills in the result's parameters, status and warnings. It has its misfit already.
void judge(FitResult& result, const Unknowns& unknowns, const Findings& findings);

}  // namespace glintkit
