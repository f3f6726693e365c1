// Bounded Levenberg-Marquardt with finite differences.
#pragma once

#include <Eigen/Core>
#include <functional>

namespace glintkit::detail {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// One column of results for each column of points, so that a back end can take them as a batch.
using BatchFunction = std::function<MatrixXd(const MatrixXd&)>;

struct Bounds {
  VectorXd low, high;  // equal for a parameter that is held

  /// The point within them that is nearest to x.
  VectorXd clamped(const VectorXd& x) const { return x.cwiseMax(low).cwiseMin(high); }
};

struct LeastSquaresOptions {
  double difference = 1;  // the finite step, on every axis
  double max_move = 16;   // on any axis, in one iteration
  double tolerance = 1;   // stop when a step promises less than this
  int max_iterations = 30;
};

struct LeastSquaresSummary {
  VectorXd x;
  double cost;     // the sum of squared residuals
  bool converged;  // false if the iterations ran out, or the cost is not finite
};

/// Steps are cut off at the bounds.
/// The column of a held parameter is zero.
MatrixXd central_jacobian(const BatchFunction& function, const VectorXd& x, const Bounds& bounds,
                          double difference);
MatrixXd forward_jacobian(const BatchFunction& function, const VectorXd& x, const Bounds& bounds,
                          double difference);

/// The x in the box with the least x' matrix x / 2 - x' downhill, by the active-set method. The
/// matrix is positive definite.
VectorXd minimize_quadratic(const MatrixXd& matrix, const VectorXd& downhill, const Bounds& box);

LeastSquaresSummary minimize(const BatchFunction& residuals, const VectorXd& start,
                             const Bounds& bounds, const LeastSquaresOptions& options = {});

}  // namespace glintkit::detail
