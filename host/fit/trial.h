// The stages that lead from one start to a solution with its intervals.
#pragma once

#include "host/fit/refinement.h"
#include "host/fit/verdict.h"

namespace glintkit {

struct Workshop {
  Backend& backend;
  const FitOptions& options;
  /// Takes a stage and the share done, or null to say only that work goes on.
  std::function<void(const char*, double)> report;
};

struct Trial {
  Unknowns unknowns;  // with the poses that it chose
  Findings findings;
  Refinement::Result refined;
  std::vector<std::vector<MatchedStatistic>> statistics;  // of each photograph
  bool is_large;
};

/// With a start, the doubted parameters are free from the outset.
Trial run_trial(const Unknowns& unknowns, const Workshop& workshop,
                const std::optional<Eigen::VectorXd>& start);

}  // namespace glintkit
