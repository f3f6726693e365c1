// How far each statistic may stray: by chance, and because no model is a real paint.
#pragma once

#include "host/fit/estimate/moments.h"

namespace glintkit::detail {

/// Past this misfit, the model does not describe the photograph to within chance.
inline constexpr double evident_misfit = 4;

class ErrorModel {
 public:
  /// `deviations` are as Moments::Replicates has them.
  ErrorModel(const Moments& moments, const MatrixXd& deviations);

  /// For a start far from the answer, from pixel counts alone.
  static VectorXd rough_weights(const Moments& moments);

  /// The variance of each statistic that replicates do not show. A family, which is one kind in one
  /// photograph, has as much as its residuals call for. Without it, a real photograph's fit would
  /// be ruled by whatever the model lacks and measures most precisely.
  VectorXd unseen_variances(const VectorXd& residuals) const;

  /// One over each statistic's standard deviation, with that allowance.
  VectorXd weights(const VectorXd& residuals) const;

  /// Twice the negative log likelihood of the residuals, with each family's variance fitted.
  double deviance(const VectorXd& residuals) const;

  /// The median squared residual over what chance alone would give: about 1 if the model is right.
  double misfit(const VectorXd& residuals) const;

 private:
  /// Each family's variance beyond chance, for each of its members.
  VectorXd excess(const VectorXd& residuals) const;
  /// The same, but more for a member that strays further than the rest.
  Eigen::ArrayXd own_excess(const VectorXd& residuals) const;

  VectorXd floor_, chance_;  // variances; the second includes the first
  VectorXd shared_chance_;   // more, for statistics that move together
  VectorXd redundancy_;      // of their faults
  /// Flakes have no direction, so one is never put down to a fault of the model.
  Eigen::ArrayX<bool> is_excusable_;
  std::vector<std::pair<Eigen::Index, Eigen::Index>> families_;  // first member, and how many
};

}  // namespace glintkit::detail
