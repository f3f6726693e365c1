// Parameters in, statistics of simulated photographs out.
#pragma once

#include <deque>

#include "backend/backend.h"
#include "host/fit/problem/forward_model.h"
#include "host/fit/summary/likeness.h"

namespace glintkit::detail {

class Moments {
 public:
  /// Lays the rings as x poses the photographs. `tick` is called before every batch of renders.
  Moments(Backend& backend, const FitProblem& problem, const VectorXd& x,
          std::function<void()> tick);

  const FitProblem& problem() const { return problem_; }
  const std::vector<Statistic>& statistics() const { return statistics_; }
  const VectorXd& observed() const { return observed_; }

  /// From small renders, which serve for differences. There is one column for each point, and all
  /// have the noise and the sparkles of `anchor`'s replicate.
  MatrixXd sketch(const Hypothesis& hypothesis, const MatrixXd& points, const VectorXd& anchor,
                  int replicate) const;

  struct Replicates {
    VectorXd difference;  // their mean, less what was observed
    /// Each column's from that mean, scaled so that their outer products sum to the covariance of
    /// `difference`.
    MatrixXd deviations;
  };
  /// From large renders, each with its own noise and sparkles.
  Replicates replicates(const Hypothesis& hypothesis, const VectorXd& x, int count) const;

  Match match(std::size_t photograph, const Replicates& renders) const;

 private:
  struct View {
    Rings rings;
    std::unique_ptr<Simulator> small, large;
    std::unique_ptr<Summary> summary;
    Eigen::Index first_row = 0;
    double large_share = 1;  // of the photograph's pixels
  };

  void observe(Backend& backend, const VectorXd& x, std::size_t photograph);
  /// `appearances(photograph)` gives a column's each.
  template <class Appearances>
  MatrixXd simulate(const Hypothesis& hypothesis, std::unique_ptr<Simulator> View::* size,
                    Eigen::Index columns, Appearances appearances) const;

  const FitProblem& problem_;
  std::function<void()> tick_;
  std::deque<View> views_;
  std::vector<Statistic> statistics_;
  VectorXd observed_;
};

}  // namespace glintkit::detail
