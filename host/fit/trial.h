// The stages that lead from one start to a solution with its intervals.
#pragma once

#include "host/fit/moments/refinement.h"
#include "host/fit/results/verdict.h"

namespace glintkit::detail {

struct FitContext {
  Backend& backend;
  const FitOptions& options;
  /// Takes a stage and the share done, or null to say only that work goes on.
  std::function<void(const char*, double)> report;
};

struct Trial {
  FitProblem problem;  // with the poses that it chose
  Findings findings;
  Refinement::Result refined;
  std::vector<std::vector<MatchedStatistic>> statistics;  // of each photograph
  bool is_large;
};

/// With a start, the optional parameters are free from the outset.
Trial run_trial(const FitProblem& problem, const FitContext& context,
                const std::optional<VectorXd>& start);

}  // namespace glintkit::detail
