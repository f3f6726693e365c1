#include "host/fit/problem/least_squares.h"

#include <gtest/gtest.h>

#include <random>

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

/// The reference is coordinate descent, which is slow but sure on a convex problem.
TEST(LeastSquares, AQuadraticInABoxReachesTheLeastThatBruteForceFinds) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto uniform = [&] { return static_cast<double>(random()) * 0x1p-31 - 1; };
  for (const int size : {2, 6, 30}) {
    int misses = 0;
    double worst = 0;
    for (int trial = 0; trial < 100; ++trial) {
      const MatrixXd slopes = MatrixXd::NullaryExpr(size + 2, size, uniform);
      const MatrixXd matrix = slopes.transpose() * slopes;
      const VectorXd downhill = 3 * VectorXd::NullaryExpr(size, uniform);
      const VectorXd middle = VectorXd::NullaryExpr(size, uniform);
      Bounds box{middle.array() - 0.8, middle.array() + 0.8};
      box.high[0] = box.low[0];

      VectorXd best = box.low;
      for (int step = 0; step < 1000 * size; ++step) {
        const int i = step % size;
        best[i] = std::clamp(best[i] + (downhill[i] - matrix.col(i).dot(best)) / matrix(i, i),
                             box.low[i], box.high[i]);
      }
      const auto cost = [&](const VectorXd& x) { return x.dot(matrix * x / 2 - downhill); };
      const VectorXd found = minimize_quadratic(matrix, downhill, box);
      ASSERT_EQ(found, box.clamped(found));
      misses += cost(found) <= cost(best) + 1e-9 ? 0 : 1;
      worst = std::max(worst, cost(found) - cost(best));
    }
    EXPECT_EQ(misses, 0) << "on " << size << " axes, by up to " << worst;
  }
}

}  // namespace
}  // namespace glintkit::detail
