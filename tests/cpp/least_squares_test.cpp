#include "host/fit/problem/least_squares.h"

#include <gtest/gtest.h>

namespace glintkit::detail {
namespace {

using Eigen::MatrixXd;
using Eigen::Vector2d;

constexpr LeastSquaresOptions precise{
    .difference = 1e-7, .tolerance = 1e-16, .max_iterations = 100};

MatrixXd rosenbrock(const MatrixXd& points) {
  MatrixXd residuals(2, points.cols());
  residuals.row(0) = 10 * (points.row(1) - points.row(0).cwiseAbs2());
  residuals.row(1) = 1 - points.row(0).array();
  return residuals;
}

TEST(LeastSquares, FollowsACurvedValleyFromACorner) {
  const auto found =
      minimize(rosenbrock, Vector2d(-2, 2), {Vector2d(-2, -2), Vector2d(2, 2)}, precise);
  EXPECT_TRUE(found.converged);
  EXPECT_TRUE(found.x.isApprox(Vector2d(1, 1), 1e-5));
}

TEST(LeastSquares, StopsAtABoundAndSolvesTheRest) {
  const auto found =
      minimize(rosenbrock, Vector2d(0, 0), {Vector2d(-2, -2), Vector2d(0.5, 2)}, precise);
  EXPECT_TRUE(found.x.isApprox(Vector2d(0.5, 0.25), 1e-5));
}

TEST(LeastSquares, LeavesAHeldParameter) {
  const auto found =
      minimize(rosenbrock, Vector2d(0, 0), {Vector2d(-1, -2), Vector2d(-1, 2)}, precise);
  EXPECT_TRUE(found.x.isApprox(Vector2d(-1, 1), 1e-5));
}

TEST(LeastSquares, BacksAwayFromANonFiniteStepAndReportsANonFiniteStart) {
  const auto logarithm = [](const MatrixXd& points) -> MatrixXd { return points.array().log(); };
  const Bounds wide{Vector2d(-99, -99), Vector2d(99, 99)};
  EXPECT_TRUE(minimize(logarithm, Vector2d(9, 1), wide, precise).x.isApprox(Vector2d(1, 1), 1e-5));
  EXPECT_FALSE(minimize(logarithm, Vector2d(-1, 1), wide, precise).converged);
}

}  // namespace
}  // namespace glintkit::detail
