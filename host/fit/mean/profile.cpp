#include "host/fit/mean/profile.h"

#include <utility>

#include "backend/support/threads.h"

namespace glintkit::detail {
namespace {

/// No mean is trusted to better than this share of the brightest.
constexpr double least_deviation = 2e-4;
/// In a block larger than one in this many, the error is the model's and no longer falls.
constexpr double saturating_blocks = 2000;

}  // namespace

double Profile::block_count() const {
  double count = 0;
  for (const PreparedPhotograph& each : problem_.photographs) {
    count += static_cast<double>(each.blocks.size());
  }
  return count;
}

MatrixXd Profile::residuals(const MatrixXd& points) const {
  Eigen::Index rows = 0;
  for (const PreparedPhotograph& each : problem_.photographs) {
    rows += std::ssize(each.blocks) * each.frame.channels;
  }
  MatrixXd residuals(rows, points.cols());
  parallel_for_each(points.cols(), 1, [&](std::int64_t column) {
    Eigen::Index row = 0;
    for (std::size_t i = 0; const PreparedPhotograph& each : problem_.photographs) {
      const Appearance appearance = model_.appearance(points.col(column), i++);
      const Frame& frame = each.frame;
      const double saturating = frame.columns / saturating_blocks * frame.rows;
      for (const Block& block : each.blocks) {
        const double weight =
            std::sqrt(block.pixels / (block.pixels + saturating) / each.bright / frame.channels);
        const Vec3<float> mean = appearance.mean(block.centre, frame.field(block.centre));
        // Square roots even out the sparkle's variance, which grows with the mean.
        const auto compare = [&](double expected, double found) {
          residuals(row++, column) = weight * (std::sqrt(expected) - std::sqrt(found));
        };
        compare(mean.x, block.rgb.x);
        if (frame.channels == 3) {
          compare(mean.y, block.rgb.y);
          compare(mean.z, block.rgb.z);
        }
      }
    }
  });
  return residuals;
}

double Profile::deviation_at(const VectorXd& x) const {
  return max(residuals(x).norm() / std::sqrt(block_count()), least_deviation);
}

double Profile::cost(const VectorXd& x) const {
  return 2 * block_count() * std::log(deviation_at(x));
}

LeastSquaresSummary Profile::fit(const VectorXd& x, const Bounds& bounds) const {
  LeastSquaresSummary summary{x, 0, false};
  double deviation = deviation_at(x);
  // The blocks' deviation weighs them against the priors, so a much closer match goes round again.
  for (bool is_closer = true; is_closer;) {
    const auto weighted = [&](const MatrixXd& points) {
      return problem_.parameters.with_priors(residuals(points) / deviation, points);
    };
    summary = minimize(weighted, summary.x, bounds, {.difference = 0.05, .tolerance = 0.5});
    const double before = std::exchange(deviation, deviation_at(summary.x));
    is_closer = deviation < before / 1.5;
  }
  summary.cost = 2 * block_count() * std::log(deviation);
  return summary;
}

}  // namespace glintkit::detail
