#include "host/fit/estimate/select.h"

namespace glintkit::detail {
namespace {

/// Were the statistics independent, a term of one parameter would have to stand three and a half
/// standard deviations clear.
constexpr double term_penalty = 10, parameter_penalty = 2;
/// A texture must stand clear of the luck of the renders that it is scored on. A pattern must stand
/// clearer, since it is free to mimic whatever a real paint has besides its flakes.
constexpr double sparkle_penalty = 40, pattern_penalty = 55;
/// Keeps a term on the threshold from coming and going with the renders' luck.
constexpr double change_penalty = 2;

}  // namespace

double score(const ErrorModel& errors, const VectorXd& residuals, const Parameters& parameters,
             const Hypothesis& hypothesis, const VectorXd& x) {
  const Bounds bounds = parameters.bounds(hypothesis, x);
  const auto terms = std::ranges::count_if(parameters.open_terms(hypothesis),
                                           [&](Term term) { return hypothesis.terms.has(term); });
  const double texture = hypothesis.model != TextureModel::pattern ? sparkle_penalty
                         : hypothesis.terms.has(Term::pattern)     ? pattern_penalty
                                                                   : 0;
  return texture + errors.deviance(residuals) + parameters.prior_cost(x) +
         term_penalty * static_cast<double>(terms) +
         parameter_penalty *
             static_cast<double>((bounds.low.array() < bounds.high.array()).count());
}

Hypothesis select_terms(const Linearization& linear, const Hypothesis& hypothesis) {
  Hypothesis best = linear.parameters.with_open_terms(hypothesis);
  const std::vector<Term> open = linear.parameters.open_terms(hypothesis);
  const Linearization::Normal normal = linear.solve(best, Linearization::far_reach).second;
  const auto score_of = [&](const Hypothesis& other) {
    const VectorXd x = linear.solve(normal, other);
    const auto changes = std::ranges::count_if(
        open, [&](Term term) { return other.terms.has(term) != hypothesis.terms.has(term); });
    return score(linear.errors, linear.residuals(x), linear.parameters, other, x) +
           change_penalty * static_cast<double>(changes);
  };
  const auto without = [&](Term term) { return best.with(best.terms.with(term, false)); };
  // Two terms that can stand in for each other both look needless until the weaker has gone.
  std::vector<std::pair<double, Term>> weakest_first;
  weakest_first.reserve(open.size());
  for (const Term term : open) {
    weakest_first.emplace_back(score_of(without(term)), term);
  }
  std::ranges::sort(weakest_first);
  double least = score_of(best);
  for (const auto& [alone, term] : weakest_first) {
    if (const double own = score_of(without(term)); own < least) {
      least = own;
      best = without(term);
    }
  }
  return best;
}

}  // namespace glintkit::detail
