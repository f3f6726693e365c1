// One penalised score, which chooses among all hypotheses.
#pragma once

#include "host/fit/estimate/linearization.h"

namespace glintkit::detail {

/// The residuals' deviance, the priors' and a penalty for each term and parameter. Less is better.
double score(const ErrorModel& errors, const VectorXd& residuals, const Parameters& parameters,
             const Hypothesis& hypothesis, const VectorXd& x);

/// The hypothesis with the terms that score best, by backward elimination.
Hypothesis select_terms(const Linearization& linear, const Hypothesis& hypothesis);

}  // namespace glintkit::detail
