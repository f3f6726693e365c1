#include "host/fit/results/verdict.h"

#include "backend/support/errors.h"
#include "host/fit/moments/uncertainty.h"

namespace glintkit::detail {
namespace {

constexpr const char* see_the_coat = "Photograph the coat's own highlight without clipping it.";

double degrees(double slope) { return std::round(std::atan(slope) * 1800 / pi) / 10; }

class StatusReview {
 public:
  StatusReview(FitResult& result, const FitProblem& problem, const Findings& findings)
      : result_(result),
        estimates_(result.parameters),
        problem_(problem),
        parameters_(problem.parameters()),
        findings_(findings) {
    for (std::size_t i = 0; const PreparedPhotograph& shot : problem.shots()) {
      slopes_.push_back(shot.slopes(problem.geometry(findings.solution.x, i++)));
    }
  }

  void list_estimates() {
    const Solution& solution = findings_.solution;
    const std::vector<Solution> rivals = rival_solutions();
    for (const Parameter& parameter : parameters_.list()) {
      if (parameter.role != Role::tilt) {
        Estimate& own = estimates_[parameter.name] = parameters_.estimate(solution, parameter.name);
        for (const Solution& rival : rivals) {
          const Estimate other = parameters_.estimate(rival, parameter.name);
          own = {own.value, min(own.low, other.low), max(own.high, other.high)};
        }
      }
    }
    estimates_.insert(findings_.flakes.estimates.begin(), findings_.flakes.estimates.end());
    const Estimate alpha = estimates_["alpha"];
    estimates_["roughness"] = {sqrt(alpha.value), sqrt(alpha.low), sqrt(alpha.high)};
    if (estimates_.erase("coat_ratio") > 0) {
      estimates_["coat_alpha"] =
          solution.derived([&](const VectorXd& x) { return problem_.coat_alpha(x); });
      estimates_["coat_alpha"].high = min(estimates_["coat_alpha"].high, widest_coat);
    }
    if (is_round()) {
      estimates_.erase("direction_deg");
      estimates_["anisotropy"] = {1, 1, 1};
    } else {
      estimates_["alpha_x"] =
          solution.derived([&](const VectorXd& x) { return problem_.widths(x, "alpha").x; });
      estimates_["alpha_y"] =
          solution.derived([&](const VectorXd& x) { return problem_.widths(x, "alpha").y; });
    }
    // What leaves alpha in doubt leaves these in doubt too.
    for (const char* name : {"alpha_x", "alpha_y", "flake_alpha", "flake_tilt_deg"}) {
      const bool is_given = parameters_.has(name) && parameters_[name].is_limited_by_user;
      if (const auto found = estimates_.find(name); found != estimates_.end() && !is_given) {
        auto& [value, low, high] = found->second;
        low = min(low, value * alpha.low / alpha.value);
        high = max(high, value * alpha.high / alpha.value);
      }
    }
    if (!problem_.shows_highlight() && !parameters_.has("coat_alpha") &&
        !parameters_["coat"].is_limited_by_user) {
      give_up({"coat", "coat_alpha"}, see_the_coat);
    }
    if (!findings_.has_coat) {
      estimates_["coat"] = {0};
      estimates_.erase("coat_alpha");
    }
    result_.lobe_reach_deg = degrees(reach());
  }

  void decide_status() {
    result_.status = findings_.converged ? FitStatus::ok : FitStatus::not_converged;
    result_.message = !findings_.converged ? "The match was still improving when the fit stopped."
                      : result_.misfit > evident_misfit
                          ? "Renders differ from the photographs by more than chance, and the "
                            "intervals are widened for it. Check the pictures."
                          : "Renders match the photographs to within chance.";
    judge_density();
    judge_roughness();
    judge_the_rest();
  }

  void warn() {
    warn_of_blemishes();
    if (findings_.is_elliptical && !parameters_["anisotropy"].is_held()) {
      result_.warnings.emplace_back(
          "The highlight is elliptical. That may be anisotropic paint, or curvature: a panel "
          "reads too smooth across its curve. If it is curved, give its radii.");
    }
    for (std::size_t i = 0; i < slopes_.size() && std::isfinite(result_.lobe_reach_deg); ++i) {
      if (slopes_[i].high > reach()) {
        result_.warnings.push_back(
            text("The shader's lobe cannot reach half-vector angles above ", degrees(reach()),
                 " degrees, and photograph ", i + 1, " shows ", degrees(slopes_[i].low), " to ",
                 degrees(slopes_[i].high), ". Any sparkle there is not drawn."));
      }
    }
    for (const Parameter& parameter : parameters_.list()) {
      if (parameter.is_limited_by_user && !parameter.is_held() && is_at_bound(parameter) &&
          !(parameter.name == "relative_area" && estimates_[parameter.name].value > 0.99)) {
        result_.warnings.push_back(parameter.name + " is at a bound that was given for it.");
      }
    }
    if (!findings_.has_sparkle && result_.status != FitStatus::no_sparkle) {
      result_.warnings.emplace_back("No sparkle shows either.");
    }
    if (!findings_.has_sparkle && result_.misfit > evident_misfit) {
      result_.warnings.emplace_back(
          "A smooth render does not match the texture either. Check the pictures.");
    }
    if (const VectorXd& x = findings_.solution.x;
        !parameters_["ambient"].is_held() &&
        pi * parameters_.get(x, "ambient") > 0.25 * parameters_.get(x, "diffuse") &&
        parameters_.get(x, "ambient") > 0.01 * parameters_.get(x, "flake_brightness")) {
      result_.warnings.emplace_back(
          "Much of the base's brightness is put down to ambient light, which a material leaves "
          "out. If the room was dark, fix ambient at 0.");
    }
    if (findings_.flakes.is_count_clipped) {
      result_.warnings.emplace_back(
          "Sparkles are clipped, which leaves flakes_per_mm2 in doubt. Add a shorter "
          "exposure.");
    }
  }

 private:
  void warn_of_blemishes() {
    for (std::size_t i = 0; const PreparedPhotograph& shot : problem_.shots()) {
      ++i;
      const Blemishes& found = shot.blemishes;
      if (found.has_dust || found.has_scratch) {
        const double share = static_cast<double>(found.pixels.size()) /
                             static_cast<double>(shot.luminance.pixels.size());
        result_.warnings.push_back(text(
            "Photograph ", i, " seems to show ",
            !found.has_scratch ? "dust"
            : found.has_dust   ? "dust and a scratch"
                               : "a scratch",
            ", so ", std::ceil(1e4 * share) / 100,
            "% of it was left out. Check the report, and clean the sample or mask what remains."));
      }
    }
  }

  /// A fall-off or an ambient light that the photographs neither show nor rule out still moves the
  /// other parameters. Their intervals take in the 80% ones of these solutions.
  std::vector<Solution> rival_solutions() const {
    constexpr double narrower = 1.28 * 1.28 / (1.96 * 1.96);
    const Solution& doubts = findings_.with_optional;
    std::vector<Solution> rivals{{doubts.x, doubts.spread * narrower}};
    for (const Explanation& other : findings_.other_falloffs) {
      if (other.excess < 3) {
        // Block means do not show density. A wider lobe lights as many sparkles with fewer flakes.
        const double widening =
            parameters_.get(other.x, "alpha") / parameters_.get(findings_.solution.x, "alpha");
        const double density = parameters_.get(other.x, "log_density") - 3 * std::log(widening);
        rivals.push_back({parameters_.with(other.x, "log_density", density),
                          findings_.solution.spread * narrower});
      }
    }
    for (const VectorXd& other : findings_.rivals) {
      rivals.push_back({other, findings_.solution.spread * narrower});
    }
    return rivals;
  }

  /// Both of a cell's rows end at four standard deviations.
  double reach() const {
    const Alpha alpha = problem_.widths(findings_.solution.x, "alpha");
    return 4 * min(alpha.x, alpha.y);
  }

  bool is_round() const { return parameters_.get(findings_.solution.x, "anisotropy") == 1; }

  bool is_at_bound(const Parameter& parameter) const {
    const double value = estimates_[parameter.name].value;
    return !parameter.is_held() && (value <= parameter.low || value >= 0.999 * parameter.high);
  }

  bool is_stuck(const char* name) const {
    return !parameters_[name].is_limited_by_user && is_at_bound(parameters_[name]);
  }

  void give_up(const Names& names, const std::string& advice) {
    for (const std::string& name : names) {
      const bool is_given = parameters_.has(name) && parameters_[name].is_held();
      if (estimates_.contains(name) && !is_given) {
        estimates_[name] = {};
        result_.undetermined[name] = advice;
      }
    }
  }

  void conclude(FitStatus status, const Names& names, const char* finding, const char* advice) {
    give_up(names, advice);
    result_.status = status;
    result_.message = text(finding, " ", advice);
  }

  void judge_density() {
    const Estimate density = estimates_["log_density"];
    if (!findings_.has_sparkle) {
      Names names = parameters_.where(
          [](const Parameter& parameter) { return parameter.name.starts_with("blur_px"); });
      names.insert(names.end(), {"log_density", "relative_area", "density_spread"});
      conclude(
          FitStatus::no_sparkle, names,
          "No sparkle shows: any texture is noise, or a mottle whose contrast rises with scale. "
          "Density has only a lower bound, which holds if the sample was in focus.",
          "Focus on the flakes, move closer, or use a smaller light.");
      estimates_["log_density"].low = findings_.density_lower_bound;
    } else if (problem_.is_defocused(findings_.solution.x)) {
      conclude(FitStatus::undetermined, {"log_density", "flakes_per_mm2"},
               "The capture does not determine density: it is too far out of focus.",
               "Focus on the flakes, and not on the light's reflection.");
    } else if (is_stuck("log_density") || density.high - density.low > 8) {
      conclude(FitStatus::undetermined, {"log_density"},
               "The capture does not determine density: its sparkle is too faint, or sparser than "
               "the model can draw at this pixel size.",
               "Photograph faint sparkle from closer, and sparse sparkle from further away.");
    }
  }

  bool shows_highlight(std::size_t shot) const {
    const Frame& frame = problem_.shots()[shot].frame;
    const double x = estimates_[FitProblem::own("highlight_x_px", shot)].value / frame.width;
    const double y = estimates_[FitProblem::own("highlight_y_px", shot)].value / frame.height;
    return min(x, y) > 0.1 && max(x, y) < 0.9;  // near an edge, one further out and wider is alike
  }

  /// Whether the brightness of different slopes can be compared, in one photograph or in several.
  bool shows_lobe_shape() const {
    Range exposed{INFINITY, 0};
    for (std::size_t i = 0; i < slopes_.size(); ++i) {
      const Photograph& photograph = problem_.shots()[i].photograph;
      if (photograph.rig.has_free_pose() &&
          !parameters_[FitProblem::own("highlight_x_px", i)].is_held() && !shows_highlight(i)) {
        continue;
      }
      const PreparedPhotograph& shot = problem_.shots()[i];
      if (slopes_[i].high - slopes_[i].low > least_slope_span && shot.bright > 1.05 * shot.dark) {
        return true;
      }
      const bool shows_flakes = slopes_[i].low < 0.8 * reach();
      if (shows_flakes &&
          (photograph.exposure || parameters_[FitProblem::own("exposure", i)].is_held())) {
        exposed = {min(exposed.low, slopes_[i].low), max(exposed.high, slopes_[i].high)};
      }
    }
    return exposed.high - exposed.low > least_slope_span;
  }

  void judge_roughness() {
    const Estimate alpha = estimates_["alpha"];
    if (!parameters_["alpha"].is_held() &&
        (!shows_lobe_shape() || is_stuck("alpha") || alpha.high > 2 * alpha.low)) {
      const bool is_distant = problem_.spans_less_than(least_slope_span);
      conclude(
          FitStatus::undetermined,
          {"alpha", "roughness", "alpha_x", "alpha_y", "log_density", "flake_brightness",
           "flake_alpha", "flake_tail", "flake_tilt_deg", "flakes_per_mm2"},
          "The capture does not determine roughness, and density depends on it.",
          is_distant
              ? "A distant light and camera see one slope. Give three or more light angles with "
                "their exposures, two of them within the lobe; or use a near light; or fix alpha."
              : "Photograph the whole highlight, away from the edges, with its fall-off.");
      result_.lobe_reach_deg = NAN;
    }
  }

  void judge_the_rest() {
    const auto check = [&](const std::string& name, double ratio, double width, const Names& others,
                           const char* advice) {
      const auto found = estimates_.find(name);
      if (found != estimates_.end() && !result_.undetermined.contains(name) &&
          !(found->second.high <= ratio * found->second.low + width)) {
        give_up(others, advice);
        give_up({name}, advice);
      }
    };
    if (!estimates_.contains("flakes_per_mm2") &&
        std::ranges::any_of(problem_.shots(), [](const PreparedPhotograph& shot) {
          return shot.photograph.lamp_deg.has_value();
        })) {
      estimates_["flakes_per_mm2"] = {};
      give_up({"flakes_per_mm2"}, findings_.has_sparkle
                                      ? "Give the photographed width as well as the lamp's size."
                                      : "It needs sparkle.");
    }
    constexpr const char* more_angles =
        "Add light angles between and beyond these, or fix flake_tail.";
    check("flake_tail", 1, 1, {}, more_angles);
    check("flake_alpha", 2, 0, {"flake_tilt_deg"}, more_angles);
    check("coat_alpha", 4, 0, {}, see_the_coat);
    check("direction_deg", 1, 90, {}, "Light it from more directions. A round lobe has none.");
    check("anisotropy", 3, 0, {"alpha_x", "alpha_y"}, "Light it from more directions.");
    check("relative_area", 10, 0, {}, "Move closer, until sparkles stand apart.");
    check("flakes_per_mm2", 10, 0, {}, "Photograph sharper sparkle, unclipped, with less noise.");
    for (const std::string& name : problem_.of_each("blur_px")) {
      check(name, 6, 0, {}, "Only a photograph that shows sparkle shows its blur.");
    }
  }

  FitResult& result_;
  Estimates& estimates_;
  const FitProblem& problem_;
  const Parameters& parameters_;
  const Findings& findings_;
  std::vector<Range> slopes_;
};

}  // namespace

void judge(FitResult& result, const FitProblem& problem, const Findings& findings) {
  StatusReview judge(result, problem, findings);
  judge.list_estimates();
  judge.decide_status();
  judge.warn();
}

}  // namespace glintkit::detail
