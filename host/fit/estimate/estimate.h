// The method of simulated moments, for one model of the texture.
#pragma once

#include "host/fit/estimate/select.h"

namespace glintkit::detail {

struct Solution {
  Hypothesis hypothesis;  // with the terms that it needs
  VectorXd x;
  std::shared_ptr<const Linearization> linear;  // the last, from which x is one step
  bool is_settled = false;
  VectorXd residuals;  // of renders at x

  double score_by(const ErrorModel& errors) const {
    return score(errors, residuals, linear->parameters, hypothesis, x);
  }
};

/// From lobes that are about right, and no idea of the texture, to the neighbourhood of a solution.
Solution search(const Moments& moments, const Hypothesis& hypothesis, const VectorXd& x);

struct Budget {
  Effort effort;
  int rounds;
};
/// Enough to choose among hypotheses, and enough for intervals.
inline constexpr Budget rough_budget{{5, 1, 1}, 8}, fine_budget{{32, 2, 8}, 3};

/// Each round linearizes, selects the terms and steps, until a step gains little or `gives_up` says
/// that this solution cannot win.
Solution settle(const Moments& moments, Solution solution, const Budget& budget,
                const std::function<bool(const Solution&)>& gives_up = {});

}  // namespace glintkit::detail
