#include "host/fit/mean/start.h"

#include "host/fit/mean/profile.h"

namespace glintkit::detail {
namespace {

/// More than a lens's distortion or a small tilt would give.
constexpr double least_anisotropy = 1.04;
/// The fall in the blocks' cost that makes it more than chance.
constexpr double ellipse_evidence = 25;

enum class Freed : std::uint8_t { lobes, highlights, shape };

/// Each of those frees the ones before it too. Block means cannot tell the camera from the paint,
/// or a coat from the other lobes away from its highlight.
Bounds bounds_of(const FitProblem& problem, const Hypothesis& hypothesis, const VectorXd& x,
                 Freed freed) {
  const Parameters& parameters = problem.parameters;
  const PaintHandles& paint = problem.paint;
  return parameters.bounds(hypothesis, x, [&](const Parameter& own) {
    const auto is = [&](Handle handle) { return &own == &parameters[handle]; };
    if (own.role == Role::pose) {
      return freed >=
             (is(paint.anisotropy) || is(paint.direction_deg) ? Freed::shape : Freed::highlights);
    }
    return own.role == Role::mean &&
           (own.term == Term::always || own.term == Term::coat || own.term == Term::tail) &&
           (problem.shows_highlight || !(is(paint.coat) || is(paint.coat_alpha)));
  });
}

class StartSearch {
 public:
  explicit StartSearch(FitProblem& problem)
      : problem_(problem),
        parameters_(problem.parameters),
        paint_(problem.paint),
        model_(problem, hypothesis_),
        profile_(problem, hypothesis_) {}

  LeastSquaresSummary round_lobes() const {
    Range slopes{INFINITY, 0};
    for (std::size_t i = 0; const PreparedPhotograph& each : problem_.photographs) {
      const Range own = each.slopes(model_.geometry(parameters_.start(), i++));
      slopes = {min(slopes.low, own.low), max(slopes.high, own.high)};
    }
    LeastSquaresSummary best{parameters_.start(), INFINITY, false};
    for (const double share : {0.2, 0.07, 0.6}) {
      const double alpha = max(share * slopes.high, slopes.low / 2);
      const VectorXd start =
          with_matched_brightness(parameters_.with(parameters_.start(), paint_.alpha, alpha));
      LeastSquaresSummary summary =
          fit(model_.with_coat(start, 0.1, problem_.shows_highlight ? 1 : 0), Freed::highlights);
      if (summary.cost < best.cost - 1) {
        best = std::move(summary);
      }
    }
    return best;
  }

  LeastSquaresSummary with_best_poses(LeastSquaresSummary best) {
    for (std::size_t i = 0; i < problem_.photographs.size(); ++i) {
      if (problem_.photographs[i].given.rig.has_free_pose()) {
        problem_.poses[i] = Pose::shifted;
        LeastSquaresSummary shifted = fit(best.x, Freed::highlights);
        if (shifted.cost < best.cost - 1) {  // where they match alike, a tilt is the likelier
          best = std::move(shifted);
        } else {
          problem_.poses[i] = Pose::tilted;
        }
      }
    }
    return best;
  }

  /// A round lobe has no direction to improve, so this first tries a small stretch in four.
  LeastSquaresSummary stretched(VectorXd x) const {
    x = parameters_.with(x, paint_.anisotropy, 1.1);
    const auto gain_along = [&](double direction) {
      const auto cost = [&](double angle) {
        return profile_.cost(parameters_.with(x, paint_.direction_deg, angle));
      };
      return cost(direction + 90) - cost(direction);
    };
    const double direction = std::atan2(gain_along(45), gain_along(0)) * 90 / pi;
    LeastSquaresSummary found =
        fit(parameters_.with(x, paint_.direction_deg, direction), Freed::shape);
    if (!is_shape_given()) {  // the longer axis is x
      const double ratio = parameters_.get(found.x, paint_.anisotropy);
      const double turned = parameters_.get(found.x, paint_.direction_deg) + (ratio < 1 ? 90 : 0);
      found.x =
          parameters_.with(parameters_.with(found.x, paint_.anisotropy, max(ratio, 1 / ratio)),
                           paint_.direction_deg, std::remainder(turned, 180));
    }
    return found;
  }

  bool is_shape_given() const {
    return parameters_[paint_.anisotropy].is_limited_by_user ||
           parameters_[paint_.direction_deg].is_limited_by_user;
  }

 private:
  LeastSquaresSummary fit(const VectorXd& x, Freed freed) const {
    return profile_.fit(x, bounds_of(problem_, hypothesis_, x, freed));
  }

  /// x with the flakes as bright as the brightest photograph needs.
  VectorXd with_matched_brightness(const VectorXd& x) const {
    const MeanLobe lobe = model_.lobe(x);
    const auto radiance = [&](const SurfacePoint<float>& point) {
      const Directions<float> met = lobe.met(point.directions);
      return lobe.ndf(met) * lobe.visibility(met) * point.irradiance;
    };
    double brightest = 0, unit = 1e-9;
    for (std::size_t i = 0; i < problem_.photographs.size(); ++i) {
      const PreparedPhotograph& each = problem_.photographs[i];
      brightest =
          max(brightest, each.bright / parameters_.get(x, problem_.of_photograph[i].exposure));
      unit = max(unit, each.span(model_.geometry(x, i), radiance).high);
    }
    const double flakes = max(brightest - parameters_.get(x, paint_.diffuse) / pi, brightest / 10);
    return parameters_.with(x, paint_.flake_brightness, flakes / unit);
  }

  const Hypothesis hypothesis_{TextureModel::flakes, {Term::coat, Term::tail}};
  FitProblem& problem_;
  const Parameters& parameters_;
  const PaintHandles& paint_;
  ForwardModel model_;
  Profile profile_;
};

}  // namespace

Start find_start(FitProblem& problem) {
  StartSearch search(problem);
  const LeastSquaresSummary round = search.with_best_poses(search.round_lobes());
  const LeastSquaresSummary stretched = search.stretched(round.x);
  const double ratio = problem.parameters.get(stretched.x, problem.paint.anisotropy);
  const bool is_elliptical =
      max(ratio, 1 / ratio) > least_anisotropy && stretched.cost < round.cost - ellipse_evidence;
  if (search.is_shape_given() || problem.options.anisotropic.value_or(is_elliptical)) {
    return {stretched.x, is_elliptical};
  }
  problem.parameters.hold(problem.paint.anisotropy, 1);
  problem.parameters.hold(problem.paint.direction_deg, 0);
  return {round.x, is_elliptical};
}

VectorXd with_lobes_of(const FitProblem& problem, const Hypothesis& hypothesis, const VectorXd& x) {
  const VectorXd start = problem.parameters.within(hypothesis, x);
  return Profile(problem, hypothesis)
      .fit(start, bounds_of(problem, hypothesis, start, Freed::lobes))
      .x;
}

}  // namespace glintkit::detail
