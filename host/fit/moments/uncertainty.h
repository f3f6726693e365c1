// How far statistics scatter, and what that leaves unknown about the parameters.
#pragma once

#include "host/fit/moments/statistics.h"

namespace glintkit::detail {

/// Past this misfit, the model does not describe the photograph.
inline constexpr double evident_misfit = 4;

/// The statistics of several renders with the same parameters.
class ReplicateCovariance {
 public:
  /// In a rugged problem no statistic is weighted as finely as the LUT's grain or one rare sparkle.
  ReplicateCovariance(const std::vector<Statistic>& statistics, const Eigen::MatrixXd& replicates,
                      bool is_rugged);

  const Eigen::VectorXd& mean() const { return mean_; }

  /// Gives each family of statistics the extra variance that these residuals call for. Without it,
  /// a real photograph's fit would be ruled by whatever the model lacks and measures most
  /// precisely.
  void allow_for_misfit(const Eigen::VectorXd& residuals);

  /// Each statistic's standard deviation from one render to the next.
  Eigen::VectorXd chance() const;

  /// One over each statistic's standard deviation, with that allowance.
  Eigen::VectorXd weights() const;

  /// The same, unless the misfit is evident: then a ring's texture counts for no more than its
  /// mean.
  Eigen::VectorXd profile_weights() const;

  /// The median squared residual over what chance alone would give: about 1 if the model is right.
  double misfit(const Eigen::VectorXd& residuals) const;

  /// The sandwich covariance of the weighted least-squares solution. It holds although the
  /// statistics are correlated and the weights are diagonal. `prior` has each parameter's
  /// precision.
  Eigen::MatrixXd covariance(const Eigen::MatrixXd& jacobian, const Eigen::VectorXd& prior) const;

  /// Standard deviations to each end of a 95% interval: Student's t for this many replicates.
  double interval_reach() const;

 private:
  const std::vector<Statistic>& statistics_;
  Eigen::VectorXd mean_;
  Eigen::MatrixXd deviations_;
  Eigen::VectorXd floor_, chance_, model_error_;  // variances
  Eigen::VectorXd repeats_;
};

/// Weights for a start far from the answer, from pixel counts alone.
Eigen::VectorXd rough_weights(const std::vector<Statistic>& statistics);

}  // namespace glintkit::detail
