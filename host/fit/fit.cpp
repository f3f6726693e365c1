#include <glintkit/fit.h>

#include "backend/support/errors.h"
#include "host/fit/results/colors.h"
#include "host/fit/results/indices.h"
#include "host/fit/trial.h"

namespace glintkit {

using namespace detail;

namespace {

std::vector<PreparedPhotograph> shots_of(const Capture& capture, const FitOptions& options) {
  double blur = 0;
  for (const auto& [name, range] : options.ranges) {
    blur = name.starts_with("blur_px") ? max(blur, range.high) : blur;
  }
  std::vector<PreparedPhotograph> shots;
  shots.reserve(capture.size());
  for (const Photograph& photograph : capture) {
    try {
      shots.emplace_back(photograph, blur);
    } catch (const std::invalid_argument& error) {
      require(capture.size() == 1, "photograph ", shots.size() + 1, ": ", error.what());
      throw;
    }
  }
  return shots;
}

FitResult result_of(const Trial& trial, const FitOptions& options) {
  const FitProblem& problem = trial.problem;
  Findings findings = trial.findings;
  const VectorXd& x = findings.solution.x;
  findings.flakes =
      fit_real_flakes(problem, findings.solution, options.coat_index, findings.has_sparkle);
  FitResult result{.misfit = trial.refined.misfit};
  judge(result, problem, findings);
  const FittedColors colors = fit_colors(problem, x, options.lut, findings.has_sparkle);
  result.colors = colors.estimates;
  if (const auto tint = result.colors.find("sparkle_tint");
      tint != result.colors.end() && tint->second.value > 0.2 && tint->second.low == 0) {
    result.warnings.emplace_back(
        "The sparkles' many colours may be the work of the sensor's colour mosaic. If the sample "
        "shows none, set the material's sparkle_tint to 0.");
  }

  for (std::size_t i = 0; const PreparedPhotograph& shot : problem.shots()) {
    const Luminance& luminance = shot.luminance;
    const Frame frame{problem.geometry(x, i), shot.frame.width, shot.frame.height,
                      shot.frame.max_blur};
    Appearance appearance = problem.appearance(x, i);
    appearance.sensor.white = luminance.ceiling;
    result.photographs.push_back(
        {{std::make_shared<PictureModel>(PictureModel{frame, appearance, colors.colors})},
         shot.photograph.rig.has_free_pose() ? std::optional(problem.poses[i]) : std::nullopt,
         pixel_size(frame.geometry, shot.frame.window.centre()),
         luminance.clipped_fraction,
         static_cast<double>(luminance.masked_pixels) /
             static_cast<double>(luminance.pixels.size()),
         luminance.white,
         luminance.non_finite_pixels,
         luminance.hot_pixels,
         shot.blemishes.pixels,
         sparkle_indices(shot, frame.geometry, appearance.sensor),
         trial.statistics[i]});
    ++i;
  }
  return result;
}

/// Where a fall-off far from the first trial's may be the true one, other trials start there. One
/// wins only if it matches to within chance, since a fall-off can also mimic a lobe's odd shape.
std::unique_ptr<Trial> best_trial(const FitProblem& problem, const FitContext& context) {
  auto best = std::make_unique<Trial>(run_trial(problem, context, {}));
  const std::vector<Explanation> others = best->findings.other_falloffs;
  const bool is_faulty = best->refined.misfit > evident_misfit;
  if (others.empty() || (best->is_large && is_faulty)) {
    return best;
  }
  const Parameters& parameters = problem.parameters();
  const auto falloff_of = [&](const VectorXd& x) {
    return parameters.get(x, falloffs_of(parameters).front());
  };
  const double found = falloff_of(best->findings.solution.x);
  const bool is_suspect =
      !is_faulty && !best->is_large && (found > 0.05 || best->refined.total_misfit > 1.4);
  int tries_left = is_suspect ? 2 : 1;
  for (const Explanation& other : others) {
    if (other.excess > (is_suspect ? 6 : -8) || abs(falloff_of(other.x) - found) < 0.1 ||
        tries_left-- <= 0) {
      continue;
    }
    auto rival = std::make_unique<Trial>(run_trial(best->problem, context, other.x));
    const Refinement::Result& ours = rival->refined;
    const Refinement::Result& theirs = best->refined;
    // Estimated variances make a misfit uncertain by about this much.
    constexpr double luck = 0.12;
    const double gain = theirs.total_misfit - ours.total_misfit;
    if (is_faulty ? ours.mean_misfit < min(evident_misfit, theirs.mean_misfit / 3) : gain > (found > 0.05 ? luck : 2 * luck)) {
      if (!is_faulty && gain < 3 * luck) {
        rival->findings.rivals.push_back(theirs.solution.x);
      }
      std::swap(best, rival);
    } else if (!is_faulty && gain > -luck) {
      best->findings.rivals.push_back(ours.solution.x);
    }
  }
  return best;
}

}  // namespace

FitResult fit(const Capture& capture, const FitOptions& options) {
  require(!capture.empty(), "the capture has no photograph");
  double pixels = 0;
  for (const Photograph& photograph : capture) {
    pixels += static_cast<double>(photograph.rig.width) * photograph.rig.height;
  }
  const auto backend = choose_backend(options.device, pixels * 1e-5);
  std::pair<std::string, double> reached{"Finding the highlight", 0};
  const FitContext context{*backend, options, [&](const char* stage, double done) {
                             if (stage != nullptr) {
                               reached = {stage, max(reached.second, 0.9 * done)};
                             }
                             if (options.progress) {
                               options.progress(reached.first, reached.second);
                             }
                           }};
  context.report(nullptr, 0);
  const std::vector<PreparedPhotograph> shots = shots_of(capture, options);
  const std::unique_ptr<Trial> trial = best_trial(FitProblem(shots, options), context);
  context.report("Counting flakes and reading colours", 1);
  FitResult result = result_of(*trial, options);
  if (options.progress) {
    options.progress("Done", 1);
  }
  result.device = device_name(backend->memory());
  return result;
}

}  // namespace glintkit
