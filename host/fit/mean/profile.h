// Block means of the photographs against a paint's mean image. It is quick, and gives the start.
#pragma once

#include "host/fit/problem/forward_model.h"

namespace glintkit::detail {

class Profile {
 public:
  Profile(const FitProblem& problem, const Hypothesis& hypothesis)
      : problem_(problem), model_(problem, hypothesis) {}

  /// Its cost is twice the negative log likelihood of the blocks, were their errors independent.
  LeastSquaresSummary fit(const VectorXd& x, const Bounds& bounds) const;
  double cost(const VectorXd& x) const;

 private:
  MatrixXd residuals(const MatrixXd& points) const;
  double deviation_at(const VectorXd& x) const;
  /// A block's channels share most of their error, so together they count as one.
  double block_count() const;

  const FitProblem& problem_;
  ForwardModel model_;
};

}  // namespace glintkit::detail
