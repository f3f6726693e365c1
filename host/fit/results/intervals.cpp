#include "host/fit/results/intervals.h"

#include "host/capture/block_map.h"
#include "host/fit/results/corrections.h"

namespace glintkit::detail {
namespace {

/// A term that the photographs neither need nor rule out still moves the other parameters, so some
/// draws have every term.
constexpr int draws_as_chosen = 600, draws_with_every_term = 200;

/// Standard normal deviates. Each odd column is the one before, negated.
MatrixXd deviates(Eigen::Index rows, int columns, std::uint32_t key) {
  return MatrixXd::NullaryExpr(rows, columns, [&](Eigen::Index row, Eigen::Index column) {
    const auto counter = static_cast<std::uint32_t>(column / 2 * rows + row);
    return (column % 2 == 0 ? 1.0 : -1.0) *
           normal_quantile(signed_fraction<float>(random_word(counter, key)));
  });
}

/// Spreads the draws of a fitted number by its row of `corrections`, if it has one.
void correct(std::vector<double>& values, const std::string& name, TextureModel model,
             const FitProblem& problem) {
  const auto row = std::ranges::find_if(corrections, [&](const Correction& own) {
    return own.name == name && (own.model == TextureModel::glint) == (model == TextureModel::glint);
  });
  if (row == corrections.end() || std::ranges::min(values) == std::ranges::max(values)) {
    return;
  }
  const VectorXd errors = deviates(1, static_cast<int>(values.size()), 4).transpose() *
                          (problem.has_display_encoding ? row->processed : row->linear);
  for (Eigen::Index i = 0; double& value : values) {
    value = row->is_a_log ? value + errors[i++] : value * std::exp(errors[i++]);
  }
}

}  // namespace

MatrixXd draw_solutions(const Linearization& linear, const Hypothesis& hypothesis, int count) {
  const auto solved = linear.solve(hypothesis, Linearization::far_reach);
  const VectorXd& x = solved.first;
  const Linearization::Normal& normal = solved.second;
  const MatrixXd& chance = linear.renders.deviations;
  // Student's t over the normal's 97.5% point, for a covariance from this many replicates.
  const double widening = 1 + 1.3 / static_cast<double>(chance.cols() - 1);
  const VectorXd unseen = linear.errors.unseen_variances(linear.residuals(x)).cwiseSqrt();
  const VectorXd prior =
      (linear.parameters.prior_weights().array().square() + 1 / square(Linearization::far_reach))
          .sqrt();
  const MatrixXd pull = linear.jacobian.transpose() * normal.weights.cwiseAbs2().asDiagonal();
  const MatrixXd pulls = (pull * chance) * deviates(chance.cols(), count, 1) * widening +
                         (pull * unseen.asDiagonal()) * deviates(unseen.size(), count, 2) +
                         prior.asDiagonal() * deviates(prior.size(), count, 3);
  const Bounds bounds = linear.parameters.bounds(hypothesis, x);
  MatrixXd points(x.size(), count);
  parallel_for_each(count, 16, [&](std::int64_t i) {
    points.col(i) = bounds.clamped(
        x + minimize_quadratic(normal.matrix, pulls.col(i), {bounds.low - x, bounds.high - x}));
  });
  return points;
}

ModelFit with_intervals(const FitProblem& problem, const Solution& solution) {
  MatrixXd points(solution.x.size(), draws_as_chosen + draws_with_every_term);
  points << draw_solutions(*solution.linear, solution.hypothesis, draws_as_chosen),
      draw_solutions(*solution.linear, problem.parameters.with_open_terms(solution.hypothesis),
                     draws_with_every_term);

  const ForwardModel model(problem, solution.hypothesis);
  const std::vector<VectorXd> columns(points.colwise().begin(), points.colwise().end());
  ModelFit fitted;
  for (const Output& output : model.outputs()) {
    std::vector<double> values(columns.size());
    std::ranges::transform(columns, values.begin(), output.at);
    const double value = output.at(solution.x);
    correct(values, output.name, solution.hypothesis.model, problem);
    (output.is_color ? fitted.colors : fitted.parameters)[output.name] = {
        value, min(quantile(values, 0.025), value), max(quantile(values, 0.975), value)};
  }
  return fitted;
}

}  // namespace glintkit::detail
