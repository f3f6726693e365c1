#include "host/fit/moments/uncertainty.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <map>

namespace glintkit::detail {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// A fault of the model is one fact, however many statistics show it. It shows in a ring's mean and
// in those on either side, and a ring has ten statistics of texture for its one mean.
constexpr double ring_repeats = 3;
constexpr double texture_repeats = 10;
// Those ten say about three things: how strong the sparkle is, how wide, and how long its tail.
constexpr double texture_overlap = texture_repeats / 3;

VectorXd pixel_counts(const std::vector<Statistic>& statistics) {
  VectorXd pixels(std::ssize(statistics));
  std::ranges::transform(statistics, pixels.begin(), &Statistic::pixels);
  return pixels;
}

/// The variance to add so that the mean squared standardised residual comes down to `allowed`.
double excess_variance(const VectorXd& squares, const VectorXd& variances, double allowed) {
  const auto too_large = [&](double extra) {
    return (squares.array() / (variances.array() + extra)).mean() > allowed;
  };
  double low = 0;
  double high = too_large(0) ? squares.maxCoeff() : 0;
  for (int halving = 0; halving < 40; ++halving) {
    (too_large((low + high) / 2) ? low : high) = (low + high) / 2;
  }
  return high;
}

/// Some rings, such as those beyond the lobe's reach, match far worse than the rest. These are the
/// variances that Student's t with 3 degrees of freedom gives, so that those do not rule the fit.
VectorXd heavy_tailed_variances(const VectorXd& squares) {
  double scale = squares.mean();
  for (int round = 0; round < 12; ++round) {
    scale = max((4 * scale * squares.array() / (3 * scale + squares.array() + 1e-30)).mean(),
                square(0.05));
  }
  return (3 * scale + squares.array()) / 4;
}

}  // namespace

ReplicateCovariance::ReplicateCovariance(const std::vector<Statistic>& statistics,
                                         const MatrixXd& replicates, bool is_rugged)
    : statistics_(statistics),
      mean_(replicates.rowwise().mean()),
      deviations_(replicates.colwise() - mean_),
      // A clipped ring does not scatter at all, and must not get an infinite weight.
      floor_(pixel_counts(statistics).cwiseInverse()),
      model_error_(VectorXd::Zero(mean_.size())),
      repeats_(VectorXd::Ones(mean_.size())) {
  for (Index i = 0; const Statistic& statistic : statistics) {
    floor_[i] *= statistic.is_level() ? 1e-4 : 0.2;
    floor_[i++] += is_rugged ? square(statistic.is_level() ? 1.5e-3 : 0.015) : 0;
  }
  chance_ =
      deviations_.rowwise().squaredNorm() / static_cast<double>(replicates.cols() - 1) + floor_;
}

void ReplicateCovariance::allow_for_misfit(const VectorXd& residuals) {
  // Residuals carry the mean's own error, and are divided by estimated variances.
  const auto count = static_cast<double>(deviations_.cols());
  const double expected = (1 + 1 / count) * (count - 1) / (count - 3);
  const bool is_faulty = misfit(residuals) > evident_misfit;
  std::ranges::transform(statistics_, repeats_.begin(), [&](const Statistic& statistic) {
    return is_faulty && statistic.kind != Statistic::Kind::mean ? texture_repeats : 1;
  });
  std::map<int, std::vector<Index>> families;
  for (Index i = 0; i < residuals.size(); ++i) {
    families[statistics_[i].family()].push_back(i);
  }
  for (const auto& [family, members] : families) {
    const double luck = 1 + 2 * std::sqrt(2 / static_cast<double>(members.size()));
    const VectorXd squares = residuals(members).cwiseAbs2();
    const double shared = excess_variance(squares, chance_(members), expected * luck);
    model_error_(members).setConstant(shared);
    if (repeats_[members.front()] > 1) {
      model_error_(members) = heavy_tailed_variances(squares).cwiseMin(squares.cwiseMax(shared));
    }
  }
  // Noise could stand in for any texture that the model lacks, were renders let off for being
  // grainier than the photograph.
  for (Index i = 0; is_faulty && i < residuals.size(); ++i) {
    const Statistic& statistic = statistics_[i];
    if (statistic.kind == Statistic::Kind::energy && statistic.scale == 0 && residuals[i] > 0) {
      model_error_[i] = min(model_error_[i], square(0.15));
    }
  }
}

VectorXd ReplicateCovariance::chance() const { return chance_.cwiseSqrt(); }

VectorXd ReplicateCovariance::weights() const {
  return (chance_ + model_error_).cwiseSqrt().cwiseInverse();
}

VectorXd ReplicateCovariance::profile_weights() const {
  return (chance_ + model_error_.cwiseProduct(repeats_)).cwiseSqrt().cwiseInverse();
}

double ReplicateCovariance::misfit(const VectorXd& residuals) const {
  constexpr double median_of_chi_square = 0.455;
  VectorXd squares = residuals.cwiseAbs2().cwiseQuotient(chance_);
  std::sort(squares.begin(), squares.end());
  return squares[squares.size() / 2] / median_of_chi_square;
}

MatrixXd ReplicateCovariance::covariance(const MatrixXd& jacobian, const VectorXd& prior) const {
  const auto inverse_information = [&](const VectorXd& variances) -> MatrixXd {
    MatrixXd information = jacobian.transpose() * variances.cwiseInverse().asDiagonal() * jacobian;
    information.diagonal() += prior;
    return information.ldlt().solve(MatrixXd::Identity(prior.size(), prior.size()));
  };

  const VectorXd model_error = model_error_.cwiseProduct(repeats_);
  const VectorXd variances = chance_ + model_error;
  const MatrixXd bread = inverse_information(variances);
  const MatrixXd gain = bread * jacobian.transpose() * variances.cwiseInverse().asDiagonal();
  MatrixXd covariance =
      ring_repeats * gain *
          model_error_.cwiseProduct(repeats_.cwiseMin(texture_overlap)).asDiagonal() *
          gain.transpose() +
      bread * prior.asDiagonal() * bread;

  // Each replicate is fitted as the photograph is: with a mean and weights that it had no part in.
  const auto count = static_cast<double>(deviations_.cols());
  const VectorXd squares = deviations_.rowwise().squaredNorm();
  for (const auto& deviation : deviations_.colwise()) {
    const VectorXd from_others = deviation * count / (count - 1);
    const VectorXd others =
        (squares - deviation.cwiseProduct(from_others)) / (count - 2) + floor_ + model_error;
    const VectorXd error =
        inverse_information(others) * jacobian.transpose() * from_others.cwiseQuotient(others);
    covariance += error * error.transpose() / count;
  }
  return covariance;
}

double ReplicateCovariance::interval_reach() const {
  // Fisher's expansion, within 0.3% from 7 degrees of freedom on.
  const auto freedom = static_cast<double>(deviations_.cols() - 1);
  return 1.96 + 2.372 / freedom + 2.823 / square(freedom);
}

VectorXd rough_weights(const std::vector<Statistic>& statistics) {
  VectorXd variances = 20 * pixel_counts(statistics).cwiseInverse();
  for (Index i = 0; const Statistic& statistic : statistics) {
    variances[i] =
        statistic.is_level() ? variances[i] / 4 + square(0.02) : variances[i] + square(0.08);
    ++i;
  }
  return variances.cwiseSqrt().cwiseInverse();
}

}  // namespace glintkit::detail
