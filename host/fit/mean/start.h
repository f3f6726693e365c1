// Where a fit starts: each highlight's place and shape, and lobes that match the block means.
#pragma once

#include "host/fit/problem/problem.h"

namespace glintkit::detail {

struct Start {
  VectorXd x;
  bool is_elliptical;  // whether or not the lobe was allowed to be
};

/// It needs no guess. It sets `problem.poses`, and holds the anisotropy of a round lobe at 1.
Start find_start(FitProblem& problem);

/// x with the lobes that match the block means under this hypothesis.
VectorXd with_lobes_of(const FitProblem& problem, const Hypothesis& hypothesis, const VectorXd& x);

}  // namespace glintkit::detail
