#include "host/fit/estimate/estimate.h"

#include <Eigen/Cholesky>

namespace glintkit::detail {
namespace {

/// A step that lowers the weighted squares by less than this share is within the straight lines'
/// reach, and is the last.
constexpr double least_gain = 0.1;

/// Bounded Levenberg-Marquardt on small renders with one set of sparkles.
class Descent {
 public:
  Descent(const Moments& moments, const Hypothesis& hypothesis, VectorXd anchor, VectorXd weights)
      : moments_(moments),
        hypothesis_(hypothesis),
        anchor_(std::move(anchor)),
        weights_(std::move(weights)),
        target_(moments.observed()) {}

  /// Takes out those sparkles' own luck, given what many large renders leave at the anchor.
  void correct_to(const VectorXd& difference) {
    target_ = moments_.sketch(hypothesis_, anchor_, anchor_, 0) - difference;
  }

  VectorXd best_of(const MatrixXd& points) const {
    Eigen::Index best = 0;
    residuals(points).colwise().squaredNorm().minCoeff(&best);
    return points.col(best);
  }

  VectorXd from(const VectorXd& x, const Bounds& bounds, const LeastSquaresOptions& options) const {
    return minimize([this](const MatrixXd& points) { return residuals(points); }, x, bounds,
                    options)
        .x;
  }

  MatrixXd misses(const MatrixXd& points) const {
    return weights_.asDiagonal() *
           (moments_.sketch(hypothesis_, points, anchor_, 0).colwise() - target_);
  }

 private:
  MatrixXd residuals(const MatrixXd& points) const {
    return moments_.problem().parameters.with_priors(misses(points), points);
  }

  const Moments& moments_;
  Hypothesis hypothesis_;
  VectorXd anchor_, weights_, target_;
};

/// Checks a linear step on small renders, and follows the curves that it missed. Other sparkles
/// would only add noise to those, so the parameters that draw them keep their step.
class StepCheck {
 public:
  StepCheck(const Moments& moments, const Solution& step, const VectorXd& weights)
      : step_(step),
        linear_(*step.linear),
        weights_(weights),
        drawn_(linear_.parameters.drawn()),
        bounds_(linear_.parameters.bounds(step.hypothesis, step.x)),
        descent_(moments, step.hypothesis, linear_.anchor, weights) {
    bounds_.low(drawn_) = bounds_.high(drawn_) = linear_.anchor(drawn_);
    descent_.correct_to(linear_.residuals(redrawn(linear_.anchor)));
  }

  /// How far renders at the step's end are from the straight lines, as weighted squares.
  double bend() const {
    return weights_.cwiseProduct(residuals(step_.x) - step_.residuals).squaredNorm();
  }

  VectorXd residuals(const VectorXd& x) const {
    return descent_.misses(bounds_.clamped(x)).cwiseQuotient(weights_);
  }

  VectorXd descended(double tolerance) const {
    MatrixXd starts(step_.x.size(), 3);
    starts << bounds_.clamped(step_.x), bounds_.clamped((linear_.anchor + step_.x) / 2),
        bounds_.clamped(linear_.anchor);
    return redrawn(descent_.from(descent_.best_of(starts), bounds_,
                                 {.max_move = 8, .tolerance = tolerance, .max_iterations = 3}));
  }

 private:
  VectorXd redrawn(VectorXd x) const {
    x(drawn_) = step_.x(drawn_);
    return x;
  }

  const Solution& step_;
  const Linearization& linear_;
  const VectorXd& weights_;
  std::vector<Eigen::Index> drawn_;
  Bounds bounds_;
  Descent descent_;
};

/// Whether a step moves the lobe and the density by less than two standard deviations. The camera's
/// parameters may go on trading against one another long after that.
bool leaves_the_paint(const VectorXd& step, const MatrixXd& information,
                      const PaintHandles& paint) {
  const auto solver = information.ldlt();
  return std::ranges::all_of(
      std::array{paint.alpha, paint.buried_alpha, paint.count, paint.log_density}, [&](Handle own) {
        const VectorXd covariance = solver.solve(VectorXd::Unit(step.size(), own.index));
        return square(step[own.index]) < 4 * covariance[own.index];
      });
}

}  // namespace

Solution search(const Moments& moments, const Hypothesis& hypothesis, const VectorXd& start) {
  const FitProblem& problem = moments.problem();
  const ForwardModel model(problem, hypothesis);
  const Descent descent(moments, hypothesis, start, ErrorModel::rough_weights(moments));
  // Rough weights are too rough for the pose, which the block means gave better.
  const Bounds bounds = problem.parameters.bounds(
      hypothesis, start, [](const Parameter& parameter) { return parameter.role != Role::pose; });
  constexpr LeastSquaresOptions options{.tolerance = 3, .max_iterations = 12};
  VectorXd x = descent.best_of(model.texture_starts(start));
  // They barely see a tint either, and one that sank to zero would not come back.
  Bounds tinted = bounds;
  tinted.low[problem.paint.tint.index] = x[problem.paint.tint.index];
  x = descent.from(x, tinted, options);
  // A coat that has shrunk under a clipped highlight changes nothing, so no gradient brings it
  // back.
  if (const VectorXd coated = descent.best_of(model.coat_starts(x)); coated != x) {
    x = descent.from(coated, tinted, options);
  }
  if (const std::optional<VectorXd> mosaicked = model.mosaic_start(x)) {
    MatrixXd both(x.size(), 2);
    both << x, descent.from(*mosaicked, bounds, options);
    x = descent.best_of(both);
  }
  return {hypothesis, x};
}

Solution settle(const Moments& moments, Solution solution, const Budget& budget,
                const std::function<bool(const Solution&)>& gives_up) {
  for (int round = 1;; ++round) {
    const auto linear =
        std::make_shared<Linearization>(moments, solution.hypothesis, solution.x, budget.effort);
    const Hypothesis hypothesis = select_terms(*linear, solution.hypothesis);
    const auto [x, normal] = linear->solve(hypothesis, Linearization::near_reach);
    const VectorXd step = x - linear->anchor;
    const double cost = normal.weights.cwiseProduct(linear->renders.difference).squaredNorm();
    // Dropping a term is a move too, although it gains nothing.
    const double moved = step.dot(normal.matrix * step);
    solution = {hypothesis, x, linear, moved < least_gain * cost + 1, linear->residuals(x)};
    const StepCheck check(moments, solution, normal.weights);
    if (!solution.is_settled || check.bend() > least_gain * cost / 2) {
      solution.x = check.descended(cost / 50);
      solution.residuals = check.residuals(solution.x);
    }
    if (solution.is_settled || round == budget.rounds || (gives_up && gives_up(solution))) {
      solution.is_settled |=
          leaves_the_paint(solution.x - linear->anchor, normal.matrix, moments.problem().paint);
      return solution;
    }
  }
}

}  // namespace glintkit::detail
