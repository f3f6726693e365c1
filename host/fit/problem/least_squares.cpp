#include "host/fit/problem/least_squares.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <vector>

namespace glintkit::detail {
namespace {

using Eigen::Index;

/// With the value at x given, each axis takes one step, or one back if it has no room ahead.
MatrixXd jacobian(const BatchFunction& function, const VectorXd& x, const Bounds& bounds,
                  double difference, const VectorXd* at_x) {
  std::vector<Index> axes;
  for (Index axis = 0; axis < x.size(); ++axis) {
    if (bounds.low[axis] < bounds.high[axis]) {
      axes.push_back(axis);
    }
  }
  const Index sides = at_x == nullptr ? 2 : 1;
  MatrixXd points = x.replicate(1, sides * std::ssize(axes));
  for (Index column = 0; column < points.cols(); ++column) {
    const Index axis = axes[column / sides];
    const double room_above = bounds.high[axis] - x[axis];
    const double room_below = x[axis] - bounds.low[axis];
    const double room_ahead = difference > 0 ? room_above : room_below;
    const bool is_ahead =
        sides == 2 ? column % 2 == 0
                   : room_ahead >= std::min(std::abs(difference), std::max(room_above, room_below));
    points(axis, column) += is_ahead ? difference : -difference;
    points.col(column) = bounds.clamped(points.col(column));
  }
  const MatrixXd values = function(points);
  MatrixXd slopes = MatrixXd::Zero(values.rows(), x.size());
  for (Index column = 0; column < points.cols(); column += sides) {
    const Index axis = axes[column / sides];
    const VectorXd other = sides == 2 ? values.col(column + 1) : *at_x;
    const double other_x = sides == 2 ? points(axis, column + 1) : x[axis];
    const VectorXd slope = (values.col(column) - other) / (points(axis, column) - other_x);
    if (slope.allFinite()) {
      slopes.col(axis) = slope;
    }
  }
  return slopes;
}

VectorXd damped_step(const MatrixXd& slopes, const VectorXd& residual, double damping,
                     const Bounds& box) {
  MatrixXd normal = slopes.transpose() * slopes;
  normal.diagonal() = normal.diagonal() * (1 + damping) +
                      VectorXd::Constant(normal.rows(), 1e-9 * normal.diagonal().mean() + 1e-30);
  return minimize_quadratic(normal, -slopes.transpose() * residual, box);
}

}  // namespace

VectorXd minimize_quadratic(const MatrixXd& matrix, const VectorXd& downhill, const Bounds& box) {
  constexpr int most_releases = 16;
  VectorXd x = box.clamped(VectorXd::Zero(downhill.size()));
  std::vector<Index> free;
  for (int release = 0; release < most_releases; ++release) {
    const std::size_t before = free.size();
    const VectorXd slope = downhill - matrix * x;
    for (Index axis = 0; axis < x.size(); ++axis) {
      const bool has_room = slope[axis] > 0 ? x[axis] < box.high[axis] : x[axis] > box.low[axis];
      if (has_room && std::ranges::count(free, axis) == 0) {
        free.push_back(axis);
      }
    }
    if (free.size() == before) {
      break;
    }
    // It heads for the optimum until an axis meets its wall, holds that axis, and solves again.
    while (!free.empty()) {
      const VectorXd remaining = downhill - matrix * x;
      const VectorXd move = MatrixXd(matrix(free, free)).ldlt().solve(VectorXd(remaining(free)));
      const VectorXd walls = (move.array() > 0).select(box.high(free), box.low(free));
      Index first_wall = 0;
      const double share = (move.array() == 0)
                               .select(1, (walls - x(free)).array() / move.array())
                               .minCoeff(&first_wall);
      x(free) += std::min(share, 1.0) * move;
      if (!(share < 1)) {
        break;
      }
      x[free[first_wall]] = walls[first_wall];
      free.erase(free.begin() + first_wall);
    }
  }
  return box.clamped(x);
}

MatrixXd forward_jacobian(const BatchFunction& function, const VectorXd& x, const Bounds& bounds,
                          double difference) {
  const VectorXd at_x = function(x);
  return jacobian(function, x, bounds, difference, &at_x);
}

MatrixXd central_jacobian(const BatchFunction& function, const VectorXd& x, const Bounds& bounds,
                          double difference) {
  return jacobian(function, x, bounds, difference, nullptr);
}

LeastSquaresSummary minimize(const BatchFunction& residuals, const VectorXd& start,
                             const Bounds& bounds, const LeastSquaresOptions& options) {
  constexpr int max_refusals = 5;
  VectorXd x = bounds.clamped(start);
  VectorXd residual = residuals(x);
  double damping = 1e-3;
  for (int iteration = 0; iteration < options.max_iterations && residual.allFinite(); ++iteration) {
    const MatrixXd slopes = jacobian(residuals, x, bounds, options.difference, &residual);
    const double cost_before = residual.squaredNorm();
    // A Jacobian costs many evaluations, so it is kept for as long as it predicts well.
    for (int refusals = 0, moves = 0; refusals < max_refusals && moves < 3;) {
      const Bounds box{(bounds.low - x).cwiseMax(-options.max_move),
                       (bounds.high - x).cwiseMin(options.max_move)};
      const VectorXd step = damped_step(slopes, residual, damping, box);
      const double promised = residual.squaredNorm() - (residual + slopes * step).squaredNorm();
      if (promised < options.tolerance) {
        break;
      }
      const VectorXd trial = residuals(bounds.clamped(x + step));
      const double gained = residual.squaredNorm() - trial.squaredNorm();
      if (gained > 0) {  // false for NaN
        x = bounds.clamped(x + step);
        residual = trial;
        damping = std::max(damping / 5, 1e-6);
        moves += gained > promised / 2 ? 1 : 3;
      } else if (moves > 0) {
        break;
      } else {
        damping = std::max(damping * 10, 0.03);
        ++refusals;
      }
    }
    if (cost_before - residual.squaredNorm() < options.tolerance) {
      return {x, residual.squaredNorm(), true};
    }
  }
  return {x, residual.squaredNorm(), false};
}

}  // namespace glintkit::detail
