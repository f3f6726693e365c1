// Bounded Levenberg-Marquardt with finite differences.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

namespace glintkit::detail {

/// One column of results for each column of points, so that a back end can take them as a batch.
using BatchFunction = std::function<Eigen::MatrixXd(const Eigen::MatrixXd&)>;

struct Bounds {
  Eigen::VectorXd low, high;  // equal for a parameter that is held
};

struct LeastSquaresOptions {
  double difference = 1;  // the finite step, on every axis
  double max_move = 16;   // on any axis, in one iteration
  double tolerance = 1;   // stop when a step promises less than this
  int max_iterations = 30;
};

struct LeastSquaresSummary {
  Eigen::VectorXd x;
  double cost;     // the sum of squared residuals
  bool converged;  // false if the iterations ran out, or the cost is not finite
};

/// Steps are cut off at the bounds.
/// The column of a held parameter is zero.
Eigen::MatrixXd central_jacobian(const BatchFunction& function, const Eigen::VectorXd& x,
                                 const Bounds& bounds, double difference);

LeastSquaresSummary minimize(const BatchFunction& residuals, const Eigen::VectorXd& start,
                             const Bounds& bounds, const LeastSquaresOptions& options = {});

}  // namespace glintkit::detail
