#include "host/fit/estimate/contest.h"

#include <utility>

#include "host/fit/mean/start.h"

namespace glintkit::detail {
namespace {

/// A score this much worse is beyond chance.
constexpr double clear_gap = 25;
/// A model that does not match has intervals far wider than chance, which need few renders.
constexpr Budget runner_up_budget{{10, 1, 3}, 1};
/// A model that is this far behind after a round, and slow to gain, is given up.
constexpr double hopeless_gap = 100;
/// What the camera and the room do to the mean image.
const Terms of_the_scene{Term::falloff, Term::ambient, Term::tone};

/// The search has these. Any other is added once it is clearly needed.
Terms likely_terms(const FitProblem& problem) {
  const bool is_from_a_phone = std::ranges::any_of(
      problem.photographs, [](const PreparedPhotograph& each) { return each.given.is_display_encoded; });
  return Terms{Term::coat, Term::tail, Term::pattern, Term::tint, Term::processing, Term::tone}.with(
      Term::falloff, is_from_a_phone);
}

Solution roughly(const Moments& moments, const Hypothesis& hypothesis, const VectorXd& start,
                 const std::function<bool(const Solution&)>& gives_up = {}) {
  const VectorXd x = with_lobes_of(moments.problem(), hypothesis, start);
  return settle(moments, search(moments, hypothesis, x), rough_budget, gives_up);
}

/// The best is first. All are scored with the first model's chance, or the one that varies least
/// would gain by that alone.
std::vector<Solution> ranked(const Moments& moments, const std::vector<TextureModel>& models,
                             const VectorXd& start, const StageReport& report) {
  std::vector<std::pair<double, Solution>> entries;
  double least = INFINITY;
  for (const TextureModel model : models) {
    report(std::array{"Matching flakes", "Matching the Glint model",
                      "Matching other textures"}[static_cast<int>(model)],
           0.1 + 0.15 * static_cast<double>(entries.size()));
    const auto score_of = [&](const Solution& solution) {
      return solution.score_by((entries.empty() ? solution : entries[0].second).linear->errors);
    };
    double before = INFINITY;
    const auto cannot_catch_up = [&](const Solution& solution) {
      const double gap = score_of(solution) - least;
      return gap > hopeless_gap && std::exchange(before, gap) - gap < gap / 2;
    };
    const Solution solution =
        roughly(moments, {model, likely_terms(moments.problem())}, start, cannot_catch_up);
    least = min(least, entries.emplace_back(score_of(solution), solution).first);
    if (std::getenv("FITSCORE")) std::printf("[%d %.0f %d] ", int(model), entries.back().first, int(solution.is_settled)), std::fflush(stdout); // DEBUG
  }
  std::ranges::stable_sort(entries, {}, &std::pair<double, Solution>::first);
  std::vector<Solution> solutions;
  for (const auto& [own_score, solution] : entries) {
    solutions.push_back(solution);
  }
  return solutions;
}

/// A camera can mimic what a worse model lacks, so that model gets the better one's.
Solution in_the_scene_of(const Moments& moments, const Solution& best, Solution other,
                         const Terms& pinned = of_the_scene) {
  const VectorXd before = other.x;
  for (Eigen::Index i = 0; const Parameter& parameter : moments.problem().parameters.list()) {
    other.x[i] = of_the_scene.has(parameter.term) ? best.x[i] : other.x[i];
    ++i;
  }
  other.hypothesis.pinned = pinned;
  if (other.x != before || !other.is_settled) {
    other = settle(moments, other, {rough_budget.effort, 3});
  }
  return settle(moments, other, runner_up_budget);
}

}  // namespace

Contest run_contest(const Moments& moments, const VectorXd& start, const StageReport& report) {
  const FitProblem& problem = moments.problem();
  const Parameters& parameters = problem.parameters;
  const std::optional<GlintModelName> asked = problem.options.model;
  std::vector<TextureModel> models;
  if (asked != GlintModelName::glint) {
    models.push_back(TextureModel::flakes);
  }
  if (asked != GlintModelName::flakes) {
    models.push_back(TextureModel::glint);
  }
  // Whoever gives a density says that there is sparkle.
  if (asked == GlintModelName::flakes || !parameters[problem.paint.log_density].is_limited_by_user) {
    models.push_back(TextureModel::pattern);
  }
  if (std::getenv("ONLY")) models = {TextureModel::flakes}; // DEBUG
  const std::vector<Solution> entries = ranked(moments, models, start, report);

  report("Finding intervals", 0.55);
  const Solution best = settle(moments, entries.front(), fine_budget);
  report("Finding intervals", 0.75);
  const auto name_of = [](const Solution& solution) {
    const Hypothesis& own = solution.hypothesis;
    const bool is_beckmann = own.model == TextureModel::pattern && !own.terms.has(Term::tail);
    return own.model == TextureModel::glint || is_beckmann ? GlintModelName::glint
                                                           : GlintModelName::flakes;
  };
  Contest contest{{}, asked.value_or(name_of(best))};
  const bool has_sparkle = best.hypothesis.model != TextureModel::pattern;
  for (const Solution& entry : entries) {
    if (entry.hypothesis.model == TextureModel::pattern) {
      continue;
    }
    Solution& own = contest.solutions[name_of(entry)] = best;
    if (has_sparkle && entry.hypothesis.model != best.hypothesis.model) {
      own = in_the_scene_of(moments, best, entry);
    } else if (name_of(entry) == GlintModelName::glint && name_of(best) != name_of(entry)) {
      own.x = parameters.with(own.x, problem.paint.tail, 0);
      own.is_settled = false;
      own = in_the_scene_of(moments, best, own, of_the_scene.with(Term::tail, true));
    }
  }

  if (problem.options.coat_index && contest.solutions.contains(GlintModelName::flakes)) {
    report("Finding the flakes' tilt", 0.85);
    const Solution& apparent = contest.solutions[GlintModelName::flakes];
    Hypothesis buried = apparent.hypothesis;
    buried.is_buried = true;
    const double alpha = parameters.get(apparent.x, problem.paint.alpha);
    const VectorXd x =
        parameters.with(apparent.x, problem.paint.buried_alpha, alpha / *problem.options.coat_index);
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
