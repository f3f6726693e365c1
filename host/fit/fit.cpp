#include <glintkit/fit.h>

#include "backend/support/errors.h"
#include "host/capture/picture.h"
#include "host/fit/estimate/contest.h"
#include "host/fit/mean/start.h"
#include "host/fit/results/diagnose.h"
#include "host/fit/results/indices.h"
#include "host/fit/results/intervals.h"

namespace glintkit {

using namespace detail;

namespace {

std::vector<PreparedPhotograph> prepared(const Capture& capture, const FitOptions& options) {
  double blur = 0;
  for (const auto& [name, range] : options.ranges) {
    blur = name.starts_with("blur_px") ? max(blur, range.high) : blur;
  }
  std::vector<PreparedPhotograph> all;
  all.reserve(capture.size());
  for (const Photograph& photograph : capture) {
    try {
      all.emplace_back(photograph, blur);
    } catch (const std::invalid_argument& error) {
      require(capture.size() == 1, "photograph ", all.size() + 1, ": ", error.what());
      throw;
    }
  }
  return all;
}

/// A model's estimates and pictures, and how those match. The pictures show the material that users
/// get, of which a pattern is no part.
std::pair<ModelFit, std::vector<Match>> described(const Moments& moments,
                                                  const Solution& solution) {
  constexpr int renders_to_judge = 3;
  const FitProblem& problem = moments.problem();
  Hypothesis shown = solution.hypothesis.without(Term::pattern);
  shown.is_as_material = true;
  const VectorXd x = problem.parameters.within(shown, solution.x);
  const Moments::Replicates renders{moments.replicates(shown, x, renders_to_judge).difference,
                                    solution.linear->renders.deviations};
  ModelFit fitted = with_intervals(problem, solution);
  fitted.misfit = solution.linear->errors.misfit(solution.residuals);
  std::vector<Match> matches;
  for (std::size_t i = 0; const PreparedPhotograph& each : problem.photographs) {
    const Likeness own = matches.emplace_back(moments.match(i, renders)).likeness();
    const auto share = 1 / static_cast<double>(problem.photographs.size());
    fitted.likeness.tone += share * own.tone;
    fitted.likeness.texture += share * own.texture;
    fitted.likeness.colour += share * own.colour;

    Appearance appearance = ForwardModel(problem, shown).appearance(x, i++);
    appearance.sensor.white = appearance.sensor.white * (1 / clip_margin);
    const Frame frame{each.frame.width, each.frame.height, each.frame.channels,
                      each.frame.max_blur};
    fitted.pictures.push_back({std::make_shared<PictureModel>(PictureModel{frame, appearance})});
  }
  return {fitted, matches};
}

FittedPhotograph described(const FitProblem& problem, std::size_t index, const Picture& picture,
                           const Match& match) {
  const PreparedPhotograph& own = problem.photographs[index];
  const Luminance& luminance = own.luminance;
  const Appearance& appearance = picture.model->appearance;
  return {
      picture,
      own.given.rig.has_free_pose() ? std::optional(problem.poses[index]) : std::nullopt,
      pixel_size(appearance.geometry, own.frame.window.centre()),
      own.clipped_fraction(),
      static_cast<double>(luminance.masked_pixels) / static_cast<double>(luminance.pixels.size()),
      luminance.white,
      luminance.non_finite_pixels,
      luminance.hot_pixels,
      own.blemishes.pixels,
      sparkle_indices(own, appearance.geometry, appearance.sensor),
      match.rows()};
}

FitResult result_of(const Moments& moments, const Contest& contest, bool is_elliptical) {
  const FitProblem& problem = moments.problem();
  FitResult result{.model = contest.winner};
  for (const auto& [name, solution] : contest.solutions) {
    const auto [fitted, matches] = described(moments, solution);
    result.models[name] = fitted;
    for (std::size_t i = 0; name == contest.winner && i < matches.size(); ++i) {
      result.photographs.push_back(described(problem, i, fitted.pictures[i], matches[i]));
    }
  }
  if (contest.buried) {
    Estimates inside = with_intervals(problem, *contest.buried).parameters;
    for (const char* name : {"flake_alpha", "flake_tail", "flake_tilt_deg", "flakes_per_mm2"}) {
      if (inside.contains(name)) {
        result.models[GlintModelName::flakes].parameters[name] = inside[name];
      }
    }
  }
  Findings findings{problem, contest.best(), is_elliptical};
  if (const Hypothesis& best = contest.best().hypothesis;
      best.model == TextureModel::pattern && !best.terms.has(Term::pattern)) {
    findings.least_log_density = least_hidden_density(moments, contest.best());
  }
  diagnose(result, findings);
  return result;
}

}  // namespace

FitResult fit(const Capture& capture, const FitOptions& options) {
  require(!capture.empty(), "the capture has no photograph");
  double pixels = 0;
  for (const Photograph& photograph : capture) {
    pixels += static_cast<double>(photograph.rig.width) * photograph.rig.height;
  }
  const auto backend = choose_backend(options.device, pixels * 1e-5);
  std::pair<std::string, double> reached;
  const auto tick = [&] {
    if (options.progress) {
      options.progress(reached.first, reached.second);
    }
  };
  const StageReport report = [&](const char* stage, double done) {
    reached = {stage, done};
    tick();
  };

  report("Finding the highlight", 0);
  const std::vector<PreparedPhotograph> photographs = prepared(capture, options);
  FitProblem problem(photographs, options);
  const Start start = find_start(problem);
  const Moments moments(*backend, problem, start.x, tick);
  FitResult result = result_of(moments, run_contest(moments, start.x, report), start.is_elliptical);
  report("Done", 1);
  result.device = device_name(backend->memory());
  return result;
}

}  // namespace glintkit
