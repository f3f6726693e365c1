#include "host/fit/mean/pose.h"

#include "host/fit/mean/profile.h"

namespace glintkit::detail {
namespace {

Names joined(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Names highlights(const FitProblem& problem) {
  return joined(problem.of_each("highlight_x_px"), problem.of_each("highlight_y_px"));
}

Names lobes_and_highlights(const FitProblem& problem) {
  return joined(problem.parameters().in({Role::lobes}), highlights(problem));
}

/// x with the flakes as bright as the brightest photograph needs.
VectorXd with_matched_brightness(const FitProblem& problem, const VectorXd& x) {
  const Parameters& parameters = problem.parameters();
  double brightest = 0;
  double unit = 1e-9;
  for (std::size_t i = 0; const PreparedPhotograph& shot : problem.shots()) {
    const FlakeLobe flakes = problem.appearance(x, i).flakes;
    brightest = max(brightest, shot.bright / parameters.get(x, FitProblem::own("exposure", i)));
    unit = max(unit, shot.span(problem.geometry(x, i),
                               [&](const SurfacePoint<float>& point) {
                                 return flakes.mean_brdf(point.directions) * point.irradiance;
                               })
                         .high);
    ++i;
  }
  const double lobe = max(brightest - parameters.get(x, "diffuse") / pi, brightest / 10);
  return parameters.with(x, "flake_brightness", lobe / unit);
}

/// A round lobe has no direction to improve, so this first tries a small stretch in four.
VectorXd stretched(const Profile& profile, const Parameters& parameters, VectorXd x,
                   const Names& free) {
  x = parameters.with(x, "anisotropy", 1.1);
  const auto gain_along = [&](double direction) {
    const auto cost = [&](double angle) {
      return profile.fit(parameters.with(x, "direction_deg", angle), {}).cost;
    };
    return cost(direction + 90) - cost(direction);
  };
  x = parameters.with(x, "direction_deg", std::atan2(gain_along(45), gain_along(0)) * 90 / pi);
  x = profile.fit(x, free).x;
  const double ratio = parameters.get(x, "anisotropy");
  if (!parameters["direction_deg"].is_limited_by_user &&
      !parameters["anisotropy"].is_limited_by_user) {
    const double direction = parameters.get(x, "direction_deg") + (ratio < 1 ? 90 : 0);
    x = parameters.with(parameters.with(x, "anisotropy", max(ratio, 1 / ratio)), "direction_deg",
                        std::remainder(direction, 180));
  }
  return x;
}

/// Where a mask leaves one side of a highlight, any error in the lobe's profile or roundness would
/// move it. This finds it again with both left free.
VectorXd recentred(const FitProblem& problem, const VectorXd& x) {
  const Names free = joined(highlights(problem), {"anisotropy"});
  VectorXd found = Profile(problem, Profile::Detail::radial).fit(x, free).x;
  const Eigen::Index anisotropy = problem.parameters().index("anisotropy");
  found[anisotropy] = x[anisotropy];
  // Far from the pixels in use, the centre of a free profile could be anywhere.
  constexpr double most_steps = 8;  // 1.6% of the frame
  return (found - x).lpNorm<Eigen::Infinity>() < most_steps ? found : x;
}

}  // namespace

VectorXd rough_lobes(const FitProblem& problem) {
  const Parameters& parameters = problem.parameters();
  Range slopes{INFINITY, 0};
  for (std::size_t i = 0; const PreparedPhotograph& shot : problem.shots()) {
    const Range own = shot.slopes(problem.geometry(parameters.start(), i++));
    slopes = {min(slopes.low, own.low), max(slopes.high, own.high)};
  }
  // Away from its highlight, block means cannot tell a coat from the other lobes.
  const bool shows_coat = problem.shows_highlight();
  Names free = lobes_and_highlights(problem);
  std::erase_if(free, [&](const std::string& name) { return !shows_coat && is_of_coat(name); });

  const Profile profile(problem, Profile::Detail::rough);
  LeastSquaresSummary best{parameters.start(), INFINITY, false};
  for (const double share : {0.2, 0.07, 0.6}) {
    const double alpha = max(share * slopes.high, slopes.low / 2);
    const VectorXd start =
        with_matched_brightness(problem, parameters.with(parameters.start(), "alpha", alpha));
    LeastSquaresSummary summary =
        profile.fit(problem.with_coat(start, 0.1, shows_coat ? 1 : 0), free);
    if (summary.cost < best.cost - 1) {
      best = std::move(summary);
    }
  }
  return best.x;
}

Posed find_pose(FitProblem& problem, const VectorXd& x, std::optional<bool> anisotropic) {
  const Parameters& parameters = problem.parameters();
  const Profile profile(problem, Profile::Detail::rough);
  Names free = lobes_and_highlights(problem);
  if (parameters.get(x, "coat") == 0 || !problem.shows_highlight()) {
    std::erase_if(free, is_of_coat);
  }
  LeastSquaresSummary round = profile.fit(parameters.with(x, "anisotropy", 1), free);
  for (std::size_t shot = 0; shot < problem.shots().size(); ++shot) {
    if (problem.shots()[shot].photograph.rig.has_free_pose()) {
      const Pose before = problem.poses[shot];
      problem.poses[shot] = before == Pose::tilted ? Pose::shifted : Pose::tilted;
      LeastSquaresSummary other = profile.fit(round.x, free);
      // Where they match alike, a tilt is the likelier.
      if (other.cost < round.cost + (before == Pose::tilted ? -1 : 1)) {
        round = std::move(other);
      } else {
        problem.poses[shot] = before;
      }
    }
  }

  const Names with_shape = joined(free, {"anisotropy", "direction_deg"});
  Solution solution{stretched(profile, parameters, round.x, with_shape), {}};
  solution.spread = profile.spread(solution.x, with_shape);
  const Estimate ratio = parameters.estimate(solution, "anisotropy");
  // Well outside its interval, and more than a lens's distortion or a small tilt would give.
  const double stretch = abs(std::log(ratio.value));
  const bool is_elliptical = stretch > max(0.9 * std::log(ratio.high / ratio.low), 0.04);
  const bool is_asked_for =
      parameters["anisotropy"].is_limited_by_user || parameters["direction_deg"].is_limited_by_user;
  if (!is_asked_for && !anisotropic.value_or(is_elliptical)) {
    solution = {round.x, profile.spread(round.x, free)};
  }
  std::erase_if(free, [&](const std::string& name) { return parameters[name].role == Role::pose; });
  solution.x = recentred(problem, solution.x);
  if (parameters.has("coat_ratio")) {  // past the widest coat, the ratio changes nothing
    const double ratio_in_effect =
        problem.coat_alpha(solution.x) / parameters.get(solution.x, "alpha");
    solution.x = parameters.with(solution.x, "coat_ratio", ratio_in_effect);
  }
  solution.spread = profile.carried(solution, free);
  return {solution, is_elliptical};
}

}  // namespace glintkit::detail
