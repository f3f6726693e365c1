#include "host/fit/estimate/linearization.h"

namespace glintkit::detail {
namespace {

/// Any error in a Jacobian passes for information. So what acts smoothly takes short steps, and
/// what draws other sparkles takes long ones, on more patterns.
MatrixXd jacobian_of(const Moments& moments, const Hypothesis& hypothesis, const VectorXd& x,
                     const Effort& effort) {
  const Parameters& parameters = moments.problem().parameters;
  MatrixXd jacobian = MatrixXd::Zero(moments.observed().size(), x.size());
  for (const bool is_drawn : {false, true}) {
    const Bounds axes = parameters.bounds(
        parameters.with_open_terms(hypothesis), x,
        [&](const Parameter& parameter) { return parameter.is_drawn == is_drawn; });
    const int patterns = is_drawn ? effort.drawn_patterns : effort.smooth_patterns;
    for (int pattern = 0; pattern < patterns; ++pattern) {
      const auto sketch = [&](const MatrixXd& points) {
        return moments.sketch(hypothesis, points, x, pattern);
      };
      jacobian += (is_drawn ? central_jacobian(sketch, x, axes, 3)
                            : forward_jacobian(sketch, x, axes, pattern % 2 == 0 ? 0.5 : -0.5)) /
                  patterns;
    }
  }
  return jacobian;
}

}  // namespace

Linearization::Linearization(const Moments& moments, const Hypothesis& hypothesis,
                             const VectorXd& x, const Effort& effort)
    : parameters(moments.problem().parameters),
      anchor(x),
      renders(moments.replicates(hypothesis, x, effort.replicates)),
      errors(moments, renders.deviations),
      jacobian(jacobian_of(moments, hypothesis, x, effort)) {}

Linearization::Normal Linearization::normal(const VectorXd& weights, double reach) const {
  const MatrixXd slopes = weights.asDiagonal() * jacobian;
  const VectorXd precision = parameters.prior_weights().cwiseAbs2();
  MatrixXd matrix = slopes.transpose() * slopes;
  matrix.diagonal().array() += precision.array() + 1 / square(reach);
  return {weights, matrix,
          precision.cwiseProduct(parameters.start() - anchor) -
              slopes.transpose() * weights.cwiseProduct(renders.difference)};
}

VectorXd Linearization::solve(const Normal& normal, const Hypothesis& hypothesis) const {
  const Bounds bounds = parameters.bounds(hypothesis, anchor);
  return bounds.clamped(anchor + minimize_quadratic(normal.matrix, normal.downhill,
                                                    {bounds.low - anchor, bounds.high - anchor}));
}

std::pair<VectorXd, Linearization::Normal> Linearization::solve(const Hypothesis& hypothesis,
                                                                double reach) const {
  constexpr int reweightings = 4;
  const auto reweighted = [&](VectorXd left) {
    std::pair<VectorXd, Normal> solved;
    for (int i = 0; i < reweightings; ++i) {
      solved.second = normal(errors.weights(left), reach);
      solved.first = solve(solved.second, hypothesis);
      left = residuals(solved.first);
    }
    return solved;
  };
  const auto cost = [&](const std::pair<VectorXd, Normal>& solved) {
    return errors.deviance(residuals(solved.first)) + parameters.prior_cost(solved.first) +
           (solved.first - anchor).squaredNorm() / square(reach);
  };
  // An allowance made before the first step may excuse the very errors that it should mend.
  return std::ranges::min(reweighted(renders.difference),
                          reweighted(VectorXd::Zero(renders.difference.size())), {}, cost);
}

}  // namespace glintkit::detail
