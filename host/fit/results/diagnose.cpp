#include "host/fit/results/diagnose.h"

#include "backend/support/errors.h"

namespace glintkit::detail {
namespace {

using Names = std::vector<std::string>;

constexpr const char* see_the_coat = "Photograph the coat's own highlight without clipping it.";
/// Beyond any of these, a render is plainly another paint at full zoom.
constexpr Likeness worst_likeness{4, 0.4, 0.3};
/// A highlight this near an edge, in frames, looks like one further out and wider.
constexpr double highlight_rim = 0.1;
/// Both of a Glint cell's rows end at this many times alpha.
constexpr double glint_reach = 4;

Names of_glint_sparkle() { return {"log_density", "relative_area", "density_spread"}; }
Names of_flakes_sparkle() { return {"density", "flakes_per_mm2", "size_spread", "sparkle"}; }
Names of_lobe() { return {"alpha", "roughness", "alpha_x", "alpha_y"}; }

double degrees(double slope) { return std::round(std::atan(slope) * 1800 / pi) / 10; }

class Diagnosis {
 public:
  Diagnosis(FitResult& result, const Findings& findings)
      : result_(result),
        findings_(findings),
        problem_(findings.problem),
        best_(result.models.at(result.model).parameters),
        has_sparkle_(findings.best.hypothesis.model != TextureModel::pattern) {
    const ForwardModel model(problem_, findings.best.hypothesis);
    for (std::size_t i = 0; const PreparedPhotograph& each : problem_.photographs) {
      slopes_.push_back(each.slopes(model.geometry(findings.best.x, i++)));
    }
  }

  void decide_status() {
    const bool is_settled = findings_.best.is_settled;
    result_.status = is_settled ? FitStatus::ok : FitStatus::not_converged;
    result_.message = !is_settled ? "The match was still improving when the fit stopped."
                      : result_.misfit > evident_misfit
                          ? "The render looks like the photograph. It differs by more than chance, "
                            "and the intervals are widened for that."
                          : "Renders match the photographs to within chance.";
    drop_what_is_absent();
    warn();
    has_sparkle_ ? judge_sparkle() : judge_texture();
    judge_roughness();
    judge_the_rest();
  }

  /// The better model's, but with the Glint's lobe, which shaders take.
  void merge_estimates() {
    const ModelFit& best = result_.models.at(result_.model);
    result_.parameters = best.parameters;
    result_.colors = best.colors;
    for (const char* name : {"tail", "density", "size_spread", "sparkle", "glint_angle_deg"}) {
      result_.parameters.erase(name);
    }
    const auto take = [&](GlintModelName from, const Names& names) {
      const auto model = result_.models.find(from);
      for (const std::string& name : names) {
        if (model == result_.models.end()) {
          result_.parameters.erase(name);
        } else if (model->second.parameters.contains(name)) {
          result_.parameters[name] = model->second.parameters.at(name);
        }
      }
    };
    take(GlintModelName::glint, of_lobe());
    take(GlintModelName::glint, of_glint_sparkle());
    take(GlintModelName::flakes, {"flakes_per_mm2", "flake_alpha", "flake_tail", "flake_tilt_deg"});
    for (const char* name : {"alpha", "roughness", "log_density"}) {
      if (result_.parameters.try_emplace(name).second) {
        result_.undetermined[name] = "It is the Glint model's, which was not fitted.";
      }
    }
    if (problem_.lamp_deg && result_.parameters.try_emplace("flakes_per_mm2").second) {
      result_.undetermined["flakes_per_mm2"] =
          !result_.models.contains(GlintModelName::flakes) ? "It needs the Flakes model."
          : has_sparkle_ ? "Give the photographed width as well as the lamp's size."
                         : "It needs sparkle.";
    }
    warn_of_reach();
  }

 private:
  const Parameter& parameter(Handle handle) const { return problem_.parameters[handle]; }
  double value(Handle handle) const { return problem_.parameters.get(findings_.best.x, handle); }

  bool is_at_bound(const Parameter& own, double found) const {
    return !own.is_held() && (found <= own.low || found >= 0.999 * own.high);
  }
  bool is_stuck(Handle handle) const {
    return !parameter(handle).is_limited_by_user && is_at_bound(parameter(handle), value(handle));
  }

  void give_up(Estimates& estimates, const Names& names, const std::string& advice) {
    const std::vector<Parameter>& list = problem_.parameters.list();
    for (const std::string& name : names) {
      const auto own = std::ranges::find(list, name, &Parameter::name);
      const bool is_given = own != list.end() && own->is_held() && own->is_limited_by_user;
      if (estimates.contains(name) && !is_given) {
        estimates[name] = {};
        if (&estimates == &best_ || !best_.contains(name)) {
          result_.undetermined[name] = advice;
        }
      }
    }
  }
  void give_up(const Names& names, const std::string& advice) {
    for (auto& [name, model] : result_.models) {
      give_up(model.parameters, names, advice);
    }
  }

  void conclude(FitStatus status, const char* finding, const char* advice) {
    give_up(of_glint_sparkle(), advice);
    give_up(of_flakes_sparkle(), advice);
    result_.status = status;
    result_.message = text(finding, " ", advice);
  }

  void drop_what_is_absent() {
    for (auto& [name, model] : result_.models) {
      Estimates& estimates = model.parameters;
      if (parameter(problem_.paint.anisotropy).is_held() && estimates["anisotropy"].value == 1) {
        for (const char* absent : {"direction_deg", "alpha_x", "alpha_y"}) {
          estimates.erase(absent);
        }
      }
      if (estimates["coat"].value == 0 && !problem_.is_coat_a_skirt &&
          !parameter(problem_.paint.coat_alpha).is_limited_by_user) {
        estimates.erase("coat_alpha");
      }
    }
    if (problem_.is_coat_a_skirt) {
      give_up({"coat", "coat_brightness", "coat_alpha"}, see_the_coat);
    }
  }

  void judge_texture() {
    const bool is_patterned = findings_.best.hypothesis.terms.has(Term::pattern);
    for (auto& [name, model] : result_.models) {
      model.parameters.try_emplace(name == GlintModelName::glint ? "log_density" : "density");
      model.colors.erase("sparkle_tint");
      for (const PhotographHandles& own : problem_.of_photograph) {
        give_up(model.parameters, {parameter(own.blur).name}, "Only sparkle shows the blur.");
      }
    }
    if (is_patterned) {
      conclude(
          FitStatus::not_flakes,
          "The sample has a texture that flakes do not explain, as cloth, wood, stone or a "
          "mottle would, so there is no density.",
          "If it is flake paint, clean it, focus on the flakes, and light it with a small lamp.");
    } else {
      conclude(
          FitStatus::no_sparkle,
          "No sparkle shows: any texture is noise. Density has only a lower bound, which holds "
          "if the sample was in focus.",
          "Focus on the flakes, move closer, or use a smaller light.");
    }
    for (auto& [name, model] : result_.models) {
      model.parameters["sparkle"] = {0, 0, 0};
      if (name == GlintModelName::glint) {
        model.parameters["log_density"].low = findings_.least_log_density;
      }
    }
  }

  void judge_sparkle() {
    const bool is_glint = result_.model == GlintModelName::glint;
    const Handle density = is_glint ? problem_.paint.log_density : problem_.paint.count;
    const auto is_defocused = [&](const PhotographHandles& own) {
      return !parameter(own.blur).is_limited_by_user &&
             value(own.blur) > 0.97 * parameter(own.blur).high;
    };
    constexpr double widest_log_interval = 8;
    const Estimate found = best_[is_glint ? "log_density" : "density"];
    const auto [tone, texture, colour] = result_.likeness;
    if (std::ranges::all_of(problem_.of_photograph, is_defocused)) {
      conclude(FitStatus::undetermined,
               "The capture does not determine density: it is too far out of focus.",
               "Focus on the flakes, and not on the light's reflection.");
    } else if (is_stuck(density) ||
               (is_glint ? found.high - found.low : std::log(found.high / found.low)) >
                   widest_log_interval) {
      conclude(FitStatus::undetermined,
               "The capture does not determine density: its sparkle is too faint, or sparser than "
               "the model can draw at this pixel size.",
               "Photograph faint sparkle from closer, and sparse sparkle from further away.");
    } else if (tone > worst_likeness.tone || texture > worst_likeness.texture ||
               colour > worst_likeness.colour) {
      constexpr const char* finding = "No render of flake paint looks like the photograph.";
      constexpr const char* advice =
          "Check the geometry and any values that were given, and mask what is not paint.";
      if (parameter(problem_.paint.log_density).is_limited_by_user) {
        result_.status = FitStatus::undetermined;
        result_.message = text(finding, " ", advice);
      } else {
        conclude(FitStatus::undetermined, finding, advice);
      }
    }
  }

  /// Whether the brightness of different slopes can be compared, in one photograph or in several.
  bool shows_lobe_shape() const {
    Range exposed{INFINITY, 0};
    for (std::size_t i = 0; i < slopes_.size(); ++i) {
      const PreparedPhotograph& each = problem_.photographs[i];
      const PhotographHandles& own = problem_.of_photograph[i];
      const double x = value(own.highlight_x) / each.frame.width;
      const double y = value(own.highlight_y) / each.frame.height;
      if (!parameter(own.highlight_x).is_held() &&
          (min(x, y) < highlight_rim || max(x, y) > 1 - highlight_rim)) {
        continue;
      }
      if (slopes_[i].high - slopes_[i].low > least_slope_span && each.bright > 1.05 * each.dark) {
        return true;
      }
      const bool shows_flakes = slopes_[i].low < 0.8 * glint_reach * value(problem_.paint.alpha) ||
                                value(problem_.paint.tail) > 0;
      if (shows_flakes && (each.given.exposure || parameter(own.exposure).is_held())) {
        exposed = {min(exposed.low, slopes_[i].low), max(exposed.high, slopes_[i].high)};
      }
    }
    return exposed.high - exposed.low > least_slope_span;
  }

  void judge_roughness() {
    const Estimate alpha = best_["alpha"];
    if (parameter(problem_.paint.alpha).is_held() ||
        (shows_lobe_shape() && !is_stuck(problem_.paint.alpha) && alpha.high <= 2 * alpha.low)) {
      return;
    }
    const char* advice =
        problem_.shows_single_slopes
            ? "A distant light and camera see one slope. Give three or more light angles with "
              "their exposures, two of them within the lobe; or use a near light; or fix alpha."
            : "Photograph the whole highlight, away from the edges, with its fall-off.";
    give_up(of_lobe(), advice);
    give_up({"tail", "flake_brightness", "flake_alpha", "flake_tail", "flake_tilt_deg"}, advice);
    if (result_.status == FitStatus::no_sparkle) {
      result_.warnings.emplace_back("No sparkle shows either.");
    }
    if (result_.status != FitStatus::not_flakes) {
      conclude(FitStatus::undetermined,
               "The capture does not determine roughness, and density depends on it.", advice);
    }
  }

  void judge_the_rest() {
    /// An interval may reach up to `ratio` times its lower end, plus `width`.
    const auto check = [&](const std::string& name, double ratio, double width, Names others,
                           const char* advice) {
      others.push_back(name);
      for (auto& [model_name, model] : result_.models) {
        const auto found = model.parameters.find(name);
        if (found != model.parameters.end() &&
            found->second.high > ratio * found->second.low + width) {
          give_up(model.parameters, others, advice);
        }
      }
    };
    constexpr const char* more_angles =
        "Add light angles between and beyond these, or fix flake_tail.";
    check("flake_tail", 1, 1, {}, more_angles);
    check("flake_alpha", 2, 0, {"flake_tilt_deg"}, more_angles);
    check("direction_deg", 1, 90, {}, "Light it from more directions. A round lobe has none.");
    check("anisotropy", 3, 0, {"alpha_x", "alpha_y"}, "Light it from more directions.");
    check("relative_area", 10, 0, {}, "Move closer, until sparkles stand apart.");
    check("flakes_per_mm2", 30, 0, {}, "Photograph sharper sparkle, unclipped, with less noise.");
  }

  void warn() {
    for (std::size_t i = 0; const PreparedPhotograph& each : problem_.photographs) {
      ++i;
      if (const Blemishes& found = each.blemishes; !found.kinds.empty()) {
        const double share = static_cast<double>(found.pixels.size()) /
                             static_cast<double>(each.luminance.pixels.size());
        result_.warnings.push_back(text(
            "Photograph ", i, " seems to show ", listed(found.kinds, std::identity()), ", so ",
            std::ceil(1e4 * share) / 100,
            "% of it was left out. Check the report, and clean the sample or mask what remains."));
      }
    }
    if (findings_.is_elliptical && !parameter(problem_.paint.anisotropy).is_limited_by_user) {
      result_.warnings.emplace_back(
          "The highlight is elliptical. That may be anisotropic paint, or curvature: a panel "
          "reads too smooth across its curve. If it is curved, give its radii.");
    }
    for (const Parameter& own : problem_.parameters.list()) {
      const auto is_limited = [&](const auto& model) {
        const auto found = model.second.parameters.find(own.name);
        return found != model.second.parameters.end() && is_at_bound(own, found->second.value) &&
               !(own.name == "relative_area" && found->second.value > 0.99);
      };
      if (own.is_limited_by_user && std::ranges::any_of(result_.models, is_limited)) {
        result_.warnings.push_back(own.name + " is at a bound that was given for it.");
      }
    }
  }

  void warn_of_reach() {
    const Estimates& glint = result_.parameters;
    const auto width = [&](const char* name) {
      return glint.at(glint.contains(name) ? name : "alpha").value;
    };
    const double reach = glint_reach * min(width("alpha_x"), width("alpha_y"));
    result_.lobe_reach_deg = degrees(reach);
    for (std::size_t i = 0; i < slopes_.size(); ++i) {
      if (slopes_[i].high > reach && result_.model == GlintModelName::glint) {
        result_.warnings.push_back(
            text("The Glint model's lobe cannot reach half-vector angles above ", degrees(reach),
                 " degrees, and photograph ", i + 1, " shows ", degrees(slopes_[i].low), " to ",
                 degrees(slopes_[i].high), ". That model draws no sparkle there."));
      }
    }
  }

  FitResult& result_;
  const Findings& findings_;
  const FitProblem& problem_;
  Estimates& best_;
  bool has_sparkle_;
  std::vector<Range> slopes_;
};

}  // namespace

void diagnose(FitResult& result, const Findings& findings) {
  result.misfit = result.models.at(result.model).misfit;
  result.likeness = result.models.at(result.model).likeness;
  Diagnosis diagnosis(result, findings);
  diagnosis.decide_status();
  diagnosis.merge_estimates();
}

}  // namespace glintkit::detail
