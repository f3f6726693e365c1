// A lens's fall-off narrows a highlight much as a smaller alpha does, and with some ambient light
// it looks like a diffuse base too. So several fall-offs, far apart, may explain one photograph.
#pragma once

#include "host/fit/problem/problem.h"

namespace glintkit::detail {

struct Explanation {
  VectorXd x;
  double excess;  // its chi-square on the block means, priors included, less the given fit's
};

/// Those that are fitted.
Names falloffs_of(const Parameters& parameters);

/// The fit at x, moved as the block means ask to each of a few other fall-offs. The best is first.
std::vector<Explanation> other_falloffs(const FitProblem& problem, const VectorXd& x);

}  // namespace glintkit::detail
