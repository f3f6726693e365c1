// Fits each model of the texture, and lets the score choose among them.
#pragma once

#include "host/fit/estimate/estimate.h"

namespace glintkit::detail {

/// Takes a stage and the share done.
using StageReport = std::function<void(const char*, double)>;

struct Contest {
  /// Of each model that was asked for. If a pattern won, they are its smooth lobes.
  std::map<GlintModelName, Solution> solutions;
  GlintModelName winner;
  std::optional<Solution> buried;  // with a coat index

  const Solution& best() const { return solutions.at(winner); }
};

Contest run_contest(const Moments& moments, const VectorXd& start, const StageReport& report);

/// The least log density whose sparkle could hide, under a blur of one pixel, in photographs that
/// this solution finds smooth.
double least_hidden_density(const Moments& moments, const Solution& smooth);

}  // namespace glintkit::detail
