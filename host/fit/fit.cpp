#include "host/fit.h"

#include "backend/errors.h"
#include "host/fit/colors.h"
#include "host/fit/indices.h"
#include "host/fit/trial.h"

namespace glintkit {
namespace {

using Eigen::VectorXd;

std::vector<Shot> shots_of(const Capture& capture, const FitOptions& options) {
  double blur = 0;
  for (const auto& [name, range] : options.ranges) {
    blur = name.starts_with("blur_px") ? max(blur, range.high) : blur;
  }
  std::vector<Shot> shots;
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
  const Unknowns& unknowns = trial.unknowns;
  Findings findings = trial.findings;
  const VectorXd& x = findings.solution.x;
  findings.flakes =
      fit_real_flakes(unknowns, findings.solution, options.coat_index, findings.has_sparkle);
  FitResult result{.misfit = trial.refined.misfit};
  judge(result, unknowns, findings);
  const FittedColors colors = fit_colors(unknowns, x, findings.has_sparkle);
  result.colors = colors.estimates;

  for (std::size_t i = 0; const Shot& shot : unknowns.shots()) {
    const Luminance& luminance = shot.luminance;
    const Frame frame{unknowns.geometry(x, i), shot.frame.width, shot.frame.height,
                      shot.frame.max_blur};
    Appearance appearance = unknowns.appearance(x, i);
    appearance.sensor.white = luminance.ceiling;
    result.photographs.push_back(
        {{frame, appearance, colors.colors},
         shot.photograph.rig.has_free_pose() ? std::optional(unknowns.poses[i]) : std::nullopt,
         pixel_size(frame.geometry, shot.frame.window.centre()),
         luminance.clipped_fraction,
         static_cast<double>(luminance.masked_pixels) /
             static_cast<double>(luminance.pixels.size()),
         luminance.white,
         luminance.non_finite_pixels,
         luminance.hot_pixels,
         sparkle_indices(shot, frame.geometry, appearance.sensor),
         trial.statistics[i]});
    ++i;
  }
  return result;
}

/// Where the block means favour a fall-off far from the first trial's, a second trial starts there.
/// It wins only if it matches to within chance, since a fall-off can also mimic a lobe's odd shape.
std::optional<Trial> better_trial(const Trial& first, const Workshop& workshop) {
  constexpr double least_gain = 8;
  const std::vector<Explanation>& others = first.findings.other_falloffs;
  const bool is_faulty = first.refined.misfit > evident_misfit;
  if (others.empty() || others.front().excess > -least_gain || (is_faulty && first.is_large)) {
    return {};
  }
  Trial second = run_trial(first.unknowns, workshop, others.front().x);
  const Refinement::Result& ours = second.refined;
  const Refinement::Result& theirs = first.refined;
  const bool wins = is_faulty ? ours.mean_misfit < min(evident_misfit, theirs.mean_misfit / 3)
                              : ours.total_misfit < theirs.total_misfit - 0.1;
  return wins ? std::optional(std::move(second)) : std::nullopt;
}

}  // namespace

FitResult fit(const Capture& capture, const FitOptions& options) {
  require(!capture.empty(), "the capture has no photograph");
  double pixels = 0;
  for (const Photograph& photograph : capture) {
    pixels += static_cast<double>(photograph.rig.width) * photograph.rig.height;
  }
  const int chosen = options.device.choose(pixels * 1e-5);
  const auto backend = options.device.backend(chosen);
  std::pair<std::string, double> reached{"Finding the highlight", 0};
  const Workshop workshop{*backend, options, [&](const char* stage, double done) {
                            if (stage != nullptr) {
                              reached = {stage, max(reached.second, 0.9 * done)};
                            }
                            if (options.progress) {
                              options.progress(reached.first, reached.second);
                            }
                          }};
  workshop.report(nullptr, 0);
  const std::vector<Shot> shots = shots_of(capture, options);
  const Trial first = run_trial(Unknowns(shots, options), workshop, {});
  const std::optional<Trial> second = better_trial(first, workshop);
  workshop.report("Counting flakes and reading colours", 1);
  FitResult result = result_of(second ? *second : first, options);
  if (options.progress) {
    options.progress("Done", 1);
  }
  result.device = device_name(chosen);
  return result;
}

}  // namespace glintkit
