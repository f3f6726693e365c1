#include "host/fit/estimate/contest.h"

#include <utility>

#include "host/fit/mean/start.h"

namespace glintkit::detail {
namespace {

/// A score this much worse is beyond chance.
constexpr double clear_gap = 25;
/// A model that does not match has intervals far wider than chance, which need few renders.
constexpr Budget runner_up_budget{{10, 1, 3}, 2};
/// A model that is this far behind after a round, and slow to gain, is given up.
constexpr double hopeless_gap = 100;

/// The search has these. Any other is added once it is clearly needed.
Terms likely_terms(const FitProblem& problem) {
  return Terms{Term::coat,   Term::tail,       Term::pattern, Term::tint,
               Term::mosaic, Term::processing, Term::tone}
      .with(Term::falloff, problem.has_display_encoding);
}

Solution roughly(const Moments& moments, const Hypothesis& hypothesis, const VectorXd& start,
                 const std::function<bool(const Solution&)>& gives_up = {}) {
  const VectorXd x = with_lobes_of(moments.problem(), hypothesis, start);
  return settle(moments, search(moments, hypothesis, x), rough_budget, gives_up);
}

bool has_sparkle(const Solution& solution) {
  return solution.hypothesis.model != TextureModel::pattern;
}

Eigen::Index replicates_of(const Solution& solution) {
  return solution.linear->renders.deviations.cols();
}

/// Scores solutions with one chance, that of their sparkle models together. With its own, the model
/// that varies least would gain by that alone.
class Standings {
 public:
  explicit Standings(const Moments& moments) : moments_(moments) {}

  const std::vector<Solution>& solutions() const { return solutions_; }
  const Solution& best() const { return solutions_.front(); }
  double gap(const Solution& solution) const {
    return errors_ ? solution.score_by(*errors_) - best().score_by(*errors_) : 0;
  }

  void add(Solution solution) {
    solutions_.push_back(std::move(solution));
    rank();
  }

  /// Replaces each solution that `test` accepts with `improved` of it.
  template <class Test, class Improved>
  void improve(Test test, Improved improved) {
    std::vector<Solution> all = solutions_;
    for (Solution& solution : all) {
      solution = test(solution) ? improved(solution) : solution;
    }
    solutions_ = std::move(all);
    rank();
  }

 private:
  void rank() {
    MatrixXd pooled(moments_.observed().size(), 0);
    for (const Solution& solution : solutions_) {
      const MatrixXd& own = solution.linear->renders.deviations;
      if (has_sparkle(solution)) {
        pooled.conservativeResize(Eigen::NoChange, pooled.cols() + own.cols());
        pooled.rightCols(own.cols()) = own * std::sqrt(own.cols());
      }
    }
    errors_.emplace(moments_, pooled / std::sqrt(pooled.cols()));
    std::ranges::stable_sort(solutions_, {},
                             [&](const Solution& solution) { return solution.score_by(*errors_); });
  }

  const Moments& moments_;
  std::vector<Solution> solutions_;  // the best is first
  std::optional<ErrorModel> errors_;
};

Standings rough_standings(const Moments& moments, const VectorXd& start,
                          const StageReport& report) {
  const FitProblem& problem = moments.problem();
  Standings standings(moments);
  const auto cannot_catch_up = [&] {
    return [&, before = double{INFINITY}](const Solution& solution) mutable {
      const double gap = standings.gap(solution);
      return gap > hopeless_gap && std::exchange(before, gap) - gap < gap / 2;
    };
  };
  const auto enter = [&](const Hypothesis& hypothesis) {
    standings.add(roughly(moments, hypothesis, start, cannot_catch_up()));
  };
  const Terms terms = likely_terms(problem);
  const std::optional<GlintModelName> asked = problem.options.model;
  if (asked != GlintModelName::glint) {
    report("Matching flakes", 0.1);
    enter({TextureModel::flakes, terms});
  }
  if (asked != GlintModelName::flakes) {
    report("Matching the Glint model", 0.25);
    enter({TextureModel::glint, terms});
    // Whoever gives a density says that there is sparkle.
    if (problem.parameters[problem.paint.log_density].is_limited_by_user) {
      return standings;
    }
  }
  report("Matching other textures", 0.4);
  enter({TextureModel::pattern, terms});
  // From the leader, whose mean and noise are right already if the sample is smooth.
  const Solution& leader = standings.best();
  const Hypothesis smooth{TextureModel::pattern,
                          leader.hypothesis.terms.with(Term::pattern, false)};
  standings.add(settle(moments, {smooth, problem.parameters.within(smooth, leader.x)}, rough_budget,
                       cannot_catch_up()));
  return standings;
}

/// The camera and the room can mimic what a worse model lacks. So that model has only what the best
/// one needs of them, and nothing where a phone's processing leaves that in doubt.
Solution as_runner_up(const Moments& moments, Solution own, const Solution& best) {
  const FitProblem& problem = moments.problem();
  for (const Term term : {Term::falloff, Term::ambient, Term::tone}) {
    if (problem.has_display_encoding || !best.hypothesis.terms.has(term)) {
      own.hypothesis = own.hypothesis.without(term);
    }
  }
  if (!has_sparkle(own)) {  // it stands for the Glint's mean
    own.hypothesis = own.hypothesis.without(Term::tail);
  }
  const VectorXd x = problem.parameters.within(own.hypothesis, own.x);
  if (x != own.x) {
    own.x = with_lobes_of(problem, own.hypothesis, x);
    own = settle(moments, own, rough_budget);
  }
  return replicates_of(own) < runner_up_budget.effort.replicates
             ? settle(moments, own, runner_up_budget)
             : own;
}

}  // namespace

Contest run_contest(const Moments& moments, const VectorXd& start, const StageReport& report) {
  const FitProblem& problem = moments.problem();
  const Parameters& parameters = problem.parameters;
  Standings standings = rough_standings(moments, start, report);

  report("Finding intervals", 0.55);
  // A few renders rank two sparkle models poorly, so one that has any chance gets more.
  if (has_sparkle(standings.best())) {
    standings.improve(
        [&](const Solution& own) {
          const double gap = standings.gap(own);
          return has_sparkle(own) && gap >= clear_gap && gap < hopeless_gap;
        },
        [&](const Solution& own) { return settle(moments, own, runner_up_budget); });
  }
  const Solution leader = standings.best();
  standings.improve(
      [&](const Solution& own) {
        return own.linear == leader.linear ||
               (has_sparkle(own) && has_sparkle(leader) && standings.gap(own) < clear_gap);
      },
      [&](const Solution& own) { return settle(moments, own, fine_budget); });
  const Solution best = std::ranges::max(standings.solutions(), {}, replicates_of);  // the first
  report("Finding intervals", 0.75);
  const auto name_of = [](const Solution& solution) {
    const Hypothesis& own = solution.hypothesis;
    const bool is_beckmann = own.model == TextureModel::pattern && !own.terms.has(Term::tail);
    return own.model == TextureModel::glint || is_beckmann ? GlintModelName::glint
                                                           : GlintModelName::flakes;
  };
  Contest contest{{}, problem.options.model.value_or(name_of(best))};
  for (const Solution& entry : standings.solutions()) {
    if (!has_sparkle(entry)) {
      continue;
    }
    Solution& own = contest.solutions[name_of(entry)] = has_sparkle(best) ? entry : best;
    const bool is_runner_up = has_sparkle(best) ? own.linear != best.linear
                                                : name_of(entry) == GlintModelName::glint &&
                                                      name_of(best) != name_of(entry);
    if (is_runner_up) {
      own = as_runner_up(moments, own, best);
    }
  }

  if (problem.options.coat_index && contest.solutions.contains(GlintModelName::flakes)) {
    report("Finding the flakes' tilt", 0.85);
    const Solution& apparent = contest.solutions[GlintModelName::flakes];
    Hypothesis buried = apparent.hypothesis;
    buried.is_buried = true;
    const double alpha = parameters.get(apparent.x, problem.paint.alpha);
    const VectorXd x = parameters.with(apparent.x, problem.paint.buried_alpha,
                                       alpha / problem.options.coat_index.value_or(1));
    contest.buried = settle(moments, roughly(moments, buried, x), fine_budget);
  }
  return contest;
}

double least_hidden_density(const Moments& moments, const Solution& smooth) {
  const FitProblem& problem = moments.problem();
  const Handle density = problem.paint.log_density;
  const Hypothesis glint{TextureModel::glint, smooth.hypothesis.terms};
  const VectorXd x = ForwardModel(problem, glint).with_blur(smooth.linear->anchor, 1);
  const auto sketch = [&](double log_density) -> VectorXd {
    return moments.sketch(glint, problem.parameters.with(x, density, log_density), x, 0);
  };
  double low = problem.parameters[density].low, high = problem.parameters[density].high;
  const VectorXd without = sketch(high);
  const VectorXd& residuals = smooth.linear->renders.difference;
  const ErrorModel& errors = smooth.linear->errors;
  while (high - low > problem.parameters[density].step) {
    const double middle = (low + high) / 2;
    const double deviance = errors.deviance(residuals + sketch(middle) - without);
    (deviance > errors.deviance(residuals) + clear_gap ? low : high) = middle;
  }
  return low;
}

}  // namespace glintkit::detail
