// The statistics as straight lines about one point, from which any hypothesis is quickly solved.
#pragma once

#include "host/fit/estimate/error_model.h"

namespace glintkit::detail {

/// The renders that one linearization takes.
struct Effort {
  int replicates;
  int smooth_patterns;  // for the derivatives that keep their sparkles
  int drawn_patterns;   // and for those that draw others
};

class Linearization {
 public:
  /// Along every parameter that the hypothesis could free.
  Linearization(const Moments& moments, const Hypothesis& hypothesis, const VectorXd& x,
                const Effort& effort);

  const Parameters& parameters;
  const VectorXd anchor;
  const Moments::Replicates renders;
  const ErrorModel errors;
  const MatrixXd jacobian;

  /// Renders at x, less what was observed.
  VectorXd residuals(const VectorXd& x) const {
    return renders.difference + jacobian * (x - anchor);
  }

  /// The weighted least-squares problem for a step from the anchor, with the priors.
  struct Normal {
    VectorXd weights;
    MatrixXd matrix;
    VectorXd downhill;
  };
  /// `reach` is how many steps the straight lines are trusted for. It acts as a prior about the
  /// anchor.
  Normal normal(const VectorXd& weights, double reach) const;
  VectorXd solve(const Normal& normal, const Hypothesis& hypothesis) const;

  /// With the weights that its own residuals call for.
  std::pair<VectorXd, Normal> solve(const Hypothesis& hypothesis, double reach) const;

  static constexpr double near_reach = 6, far_reach = 20;
};

}  // namespace glintkit::detail
