#include "host/fit/mean/profile.h"

#include <Eigen/Cholesky>
#include <utility>

#include "backend/support/threads.h"

namespace glintkit::detail {
namespace {

constexpr double difference = 0.05;
/// No mean is trusted to better than this share of the brightest.
constexpr double least_deviation = 2e-4;

}  // namespace

Profile::Profile(const FitProblem& problem, Detail detail)
    : Profile(problem,
              [&problem](const VectorXd& x, std::size_t shot) -> Mean {
                return [appearance = problem.appearance(x, shot)](const SurfacePoint<float>& point,
                                                                  float field) {
                  return appearance.mean(point, field);
                };
              },
              {}) {
  detail_ = detail;
}

Profile::Profile(const FitProblem& problem, MeanFor mean_for, Extra extra)
    : problem_(problem), mean_for_(std::move(mean_for)), extra_(std::move(extra)) {
  for (const PreparedPhotograph& shot : problem.shots()) {
    // Square roots even out the sparkle's variance, which grows with the mean. Past a certain
    // size, a block's error is the model's and no longer falls.
    const double saturating_pixels = shot.frame.window.width / 2000.0 * shot.frame.window.height;
    std::vector<Row>& rows = rows_.emplace_back();
    for (const Block& block : shot.blocks) {
      rows.push_back(
          {&block, std::sqrt(block.pixels / (block.pixels + saturating_pixels) / shot.bright)});
    }
    row_count_ += std::ssize(rows);
  }
}

void Profile::drop_radial_part(const VectorXd& x, std::size_t shot,
                               Eigen::Ref<VectorXd> residuals) const {
  constexpr int terms = 10;
  const Geometry geometry = problem_.geometry(x, shot);
  const FlakeLobe flakes = problem_.appearance(x, shot).flakes;
  Eigen::ArrayXd place(residuals.size());
  MatrixXd chebyshev(residuals.size(), terms);
  for (Eigen::Index i = 0; const auto& [block, weight] : rows_[shot]) {
    place[i] =
        flakes.round_slope(surface_point(geometry, block->centre.x, block->centre.y).directions);
    chebyshev(i++, 0) = weight * std::sqrt(block->luminance);
  }
  place = 2 * (place / place.maxCoeff()).sqrt() - 1;
  chebyshev.col(1) = place * chebyshev.col(0).array();
  for (int k = 2; k < terms; ++k) {
    chebyshev.col(k) = 2 * place * chebyshev.col(k - 1).array() - chebyshev.col(k - 2).array();
  }
  residuals -= chebyshev *
               (chebyshev.transpose() * chebyshev).ldlt().solve(chebyshev.transpose() * residuals);
}

MatrixXd Profile::block_residuals(const MatrixXd& points) const {
  MatrixXd residuals(row_count_, points.cols());
  const bool is_fine = detail_ == Detail::fine;
  parallel_for_each(points.cols(), 1, [&](std::int64_t column) {
    Eigen::Index i = 0;
    for (std::size_t shot = 0; shot < rows_.size(); ++shot) {
      const Frame& frame = problem_.shots()[shot].frame;
      const Geometry geometry = problem_.geometry(points.col(column), shot);
      const Mean mean = mean_for_(points.col(column), shot);
      for (const auto& [block, weight] : rows_[shot]) {
        const auto at = [&](float right, float down) {
          constexpr float gauss_point = 0.288675F;
          const float x =
              block->centre.x + right * gauss_point * static_cast<float>(block->area.width);
          const float y =
              block->centre.y + down * gauss_point * static_cast<float>(block->area.height);
          return mean(surface_point(geometry, x, y), frame.field(x, y));
        };
        const double expected =
            is_fine ? (at(-1, -1) + at(1, -1) + at(-1, 1) + at(1, 1)) / 4 : at(0, 0);
        const bool counts = !is_fine || block->clipped < 0.02;
        residuals(i++, column) =
            counts ? weight * (std::sqrt(expected) - std::sqrt(block->luminance)) : 0;
      }
      if (detail_ == Detail::radial) {
        const auto count = std::ssize(rows_[shot]);
        drop_radial_part(points.col(column), shot, residuals.col(column).segment(i - count, count));
      }
    }
  });
  return residuals;
}

MatrixXd Profile::residuals(const MatrixXd& points, double deviation) const {
  MatrixXd all = problem_.parameters().with_priors(block_residuals(points) / deviation, points);
  for (Eigen::Index column = 0, rows = all.rows(); extra_ && column < points.cols(); ++column) {
    const VectorXd more = extra_(points.col(column));
    all.conservativeResize(rows + more.size(), Eigen::NoChange);
    all.col(column).tail(more.size()) = more;
  }
  return all;
}

double Profile::deviation_at(const VectorXd& x) const {
  return max(block_residuals(x).norm() / std::sqrt(row_count_), least_deviation);
}

LeastSquaresSummary Profile::fit(const VectorXd& x, const Names& free) const {
  LeastSquaresSummary summary{x, 0, false};
  double deviation = deviation_at(x);
  for (bool is_closer = true; is_closer;) {
    summary =
        minimize([&](const MatrixXd& points) { return residuals(points, deviation); }, summary.x,
                 problem_.parameters().only(x, free), {.difference = difference, .tolerance = 0.1});
    const double before = std::exchange(deviation, deviation_at(summary.x));
    is_closer = deviation < before / 1.5;
  }
  summary.cost = 2 * static_cast<double>(row_count_) * std::log(deviation);
  return summary;
}

double Profile::dispersion(const VectorXd& x) const {
  const VectorXd errors = block_residuals(x);
  double of_patches = 0;
  for (Eigen::Index i = 0; const std::vector<Row>& rows : rows_) {
    VectorXd sums = VectorXd::Zero(PreparedPhotograph::patches);
    for (const Row& row : rows) {
      sums[row.block->patch] += errors[i++];
    }
    of_patches += sums.squaredNorm();
  }
  return max(of_patches / errors.squaredNorm(), 1.0);
}

MatrixXd Profile::spread(const VectorXd& x, const Names& free) const {
  const Parameters& parameters = problem_.parameters();
  const Bounds bounds = parameters.only(x, free);
  const double deviation = deviation_at(x);
  const auto function = [&](const MatrixXd& points) { return residuals(points, deviation); };
  const MatrixXd slopes = central_jacobian(function, x, bounds, difference);
  const auto blocks = slopes.topRows(row_count_);
  const auto extra = slopes.bottomRows(slopes.rows() - row_count_ - x.size());
  MatrixXd meat = extra.transpose() * extra;
  meat.diagonal() += parameters.prior_precision(bounds);
  const MatrixXd bread =
      (meat + blocks.transpose() * blocks).ldlt().solve(MatrixXd::Identity(x.size(), x.size()));

  const VectorXd errors = function(x);
  for (Eigen::Index i = 0; const std::vector<Row>& rows : rows_) {
    MatrixXd scores = MatrixXd::Zero(x.size(), PreparedPhotograph::patches);
    for (const Row& row : rows) {
      scores.col(row.block->patch) += errors[i] * blocks.row(i).transpose();
      ++i;
    }
    meat += scores * scores.transpose();
  }
  // A few patches near the highlight hold most of the evidence, and the fit absorbs part of their
  // errors. The reach is Student's t for eight of them, with that part put back.
  constexpr double reach = 2.6;
  return square(reach) * bread * meat * bread;
}

MatrixXd Profile::carried(const Solution& held, const Names& free) const {
  const Parameters& parameters = problem_.parameters();
  const double deviation = deviation_at(held.x);
  const MatrixXd slopes =
      central_jacobian([&](const MatrixXd& points) { return residuals(points, deviation); }, held.x,
                       parameters.bounds(), difference);
  const Bounds bounds = parameters.only(held.x, free);
  const VectorXd is_held = (bounds.low.array() == bounds.high.array()).cast<double>();
  const MatrixXd of_held = slopes * is_held.asDiagonal();
  const MatrixXd of_free = slopes - of_held;
  MatrixXd normal = of_free.transpose() * of_free;
  normal.diagonal() += parameters.prior_precision(bounds);
  const MatrixXd gain =
      MatrixXd(is_held.asDiagonal()) - normal.ldlt().solve(of_free.transpose() * of_held);
  return gain * held.spread * gain.transpose();
}

}  // namespace glintkit::detail
