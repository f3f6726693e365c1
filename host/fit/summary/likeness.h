// How a render differs from a photograph, as a reader would have it.
#pragma once

#include "host/fit/summary/summary.h"

namespace glintkit::detail {

/// One photograph's statistics, and those of its renders.
struct Match {
  const Rings& rings;
  const std::vector<Statistic>& statistics;
  Eigen::VectorXd observed, fitted, deviations;
  double white;

  Likeness likeness() const;
  std::vector<MatchedStatistic> rows() const;
};

}  // namespace glintkit::detail
