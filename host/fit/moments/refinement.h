// The last steps of a fit. They are linear, from the mean of many replicates, which takes the
// search's one pattern out of the answer and gives the intervals.
#pragma once

#include "host/fit/moments/moments.h"
#include "host/fit/moments/uncertainty.h"

namespace glintkit::detail {

class Refinement {
 public:
  /// Renders about x, along every axis that the bounds leave free.
  Refinement(const Moments& moments, const VectorXd& x, const Bounds& bounds);

  struct Result {
    Solution solution;
    double misfit;
    /// Chi-square over its count: of the means alone, and of everything.
    double mean_misfit, total_misfit;
    VectorXd fitted, deviations;  // of the statistics
  };

  /// `reach` is how many steps the straight lines are trusted for.
  Result solve(const Bounds& bounds, double reach = 6) const;

  /// For a rugged problem: the best matches at steps of 1% in alpha, both ways from x, that are
  /// about as good as the very best. That one is first.
  std::vector<VectorXd> walk_alpha(const Bounds& bounds) const;

  static constexpr double far_reach = 30;

  /// Those of the optional parameters that the photographs clearly need. `bounds` holds them all.
  Names needed(Names optional, const Bounds& bounds) const;

 private:
  const Moments& moments_;
  const Parameters& parameters_;
  VectorXd anchor_;
  ReplicateCovariance scatter_;
  MatrixXd jacobian_;
};

}  // namespace glintkit::detail
