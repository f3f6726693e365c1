#include "host/fit/moments/refinement.h"

namespace glintkit::detail {

Refinement::Refinement(const Moments& moments, const VectorXd& x, const Bounds& bounds)
    : moments_(moments),
      parameters_(moments.problem().parameters()),
      anchor_(x),
      scatter_(moments.statistics(), moments.replicates(x, 1, moments.is_large() ? 12 : 32),
               moments.is_rugged()),
      jacobian_(MatrixXd::Zero(moments.observed().size(), x.size())) {
  const auto add_slopes = [&](const Bounds& axes, double difference, int patterns,
                              const HeldAlpha& held) {
    for (int pattern = 1; pattern <= patterns; ++pattern) {
      const auto simulate = [&](const MatrixXd& points) {
        return moments.simulate(points, -pattern, held);
      };
      jacobian_ += central_jacobian(simulate, x, axes, difference) / patterns;
    }
  };
  // Any error in the Jacobian passes for information. So what acts smoothly takes short steps, and
  // what lights other sparkles takes long ones, on more patterns.
  const Names relighting{"log_density", "relative_area", "density_spread"};
  const Names smooth = parameters_.where([&](const Parameter& parameter) {
    return parameter.name != "alpha" && std::ranges::count(relighting, parameter.name) == 0;
  });
  const double alpha = parameters_.get(x, "alpha");
  add_slopes(parameters_.holding(bounds, x, relighting), 0.6, moments.is_large() ? 1 : 3,
             {.pattern = alpha});
  const Bounds relit = parameters_.holding(bounds, x, smooth);
  const int patterns = moments.is_large() ? 1 : 8;
  add_slopes(parameters_.holding(relit, x, {"alpha"}), 3, patterns, {});
  add_slopes(parameters_.holding(relit, x, relighting), moments.is_rugged() ? 0.4 : 3, patterns,
             {.mean = alpha});
}

Refinement::Result Refinement::solve(const Bounds& bounds, double reach) const {
  ReplicateCovariance scatter = scatter_;
  VectorXd x = anchor_;
  const Bounds near = bounds.near(x, reach);
  const auto differences = [&](const MatrixXd& points) -> MatrixXd {
    return (jacobian_ * (points.colwise() - anchor_)).colwise() +
           (scatter.mean() - moments_.observed());
  };
  const auto step = [&](const VectorXd& weights, const Names& held) {
    const auto weighted = [&](const MatrixXd& points) {
      return parameters_.with_priors(weights.asDiagonal() * differences(points), points);
    };
    x = minimize(weighted, x, parameters_.holding(near, x, held), {.tolerance = 1e-3}).x;
    scatter.allow_for_misfit(differences(x));
  };
  // An allowance made before the first step would excuse the very errors that it should mend.
  if (scatter.misfit(differences(x)) >= evident_misfit) {
    scatter.allow_for_misfit(differences(x));
  }
  for (int round = 0; round < 3; ++round) {
    if (scatter.misfit(differences(x)) < evident_misfit) {
      step(scatter.weights(), {});
    } else {
      // Otherwise the lobes bend to mend the texture, and the density to mend the profile.
      step(scatter.profile_weights(), parameters_.in({Role::texture}));
      step(scatter.weights(), parameters_.in({Role::lobes, Role::camera}));
    }
  }
  // Texture is less linear in its parameters than the means are. On simulated captures its errors,
  // and all of a rugged fit's, are this much larger than the sandwich has them.
  const double texture_excess = moments_.is_rugged() ? 1.4 : 1.05;
  VectorXd excess(x.size());
  std::ranges::transform(parameters_.list(), excess.begin(), [&](const Parameter& parameter) {
    return parameter.role == Role::texture || moments_.is_rugged() ? texture_excess : 1.0;
  });
  const MatrixXd covariance = excess.asDiagonal() *
                              scatter.covariance(jacobian_, parameters_.prior_precision(bounds)) *
                              excess.asDiagonal();
  const VectorXd squares = differences(x).cwiseQuotient(scatter.chance()).cwiseAbs2();
  VectorXd is_mean(squares.size());
  std::ranges::transform(moments_.statistics(), is_mean.begin(), [](const Statistic& s) {
    return s.kind == Statistic::Kind::mean ? 1.0 : 0.0;
  });
  return {{x, covariance * square(scatter.interval_reach())},
          scatter.misfit(differences(x)),
          squares.dot(is_mean) / is_mean.sum(),
          squares.mean(),
          moments_.observed() + differences(x),
          scatter.chance()};
}

std::vector<VectorXd> Refinement::walk_alpha(const Bounds& bounds) const {
  constexpr double stride = 0.35;
  constexpr int most_strides = 30;
  const Eigen::Index alpha = parameters_.index("alpha");
  ReplicateCovariance scatter = scatter_;
  scatter.allow_for_misfit(scatter.mean() - moments_.observed());
  const VectorXd weights = scatter.weights();
  std::vector<LeastSquaresSummary> places;
  double least = INFINITY;
  for (const double way : {stride, -stride}) {
    VectorXd x = anchor_;
    for (int taken = 0;
         taken < most_strides && x[alpha] >= bounds.low[alpha] && x[alpha] <= bounds.high[alpha];
         ++taken) {
      // The other parameters act smoothly, so the one Jacobian serves them all along the walk.
      const VectorXd from = x;
      const VectorXd offset =
          moments_.replicates(from, 1, 5).rowwise().mean() - moments_.observed();
      const auto best_at = [&](double coordinate) {
        VectorXd start = from;
        start[alpha] = coordinate;
        const Bounds near = bounds.near(from, 4);
        const auto weighted = [&](const MatrixXd& points) {
          return parameters_.with_priors(
              weights.asDiagonal() * ((jacobian_ * (points.colwise() - from)).colwise() + offset),
              points);
        };
        return minimize(weighted, start, parameters_.holding(near, start, {"alpha"}),
                        {.tolerance = 0.1});
      };
      const double cost = places.emplace_back(best_at(from[alpha])).cost;
      least = min(least, cost);
      if (cost > 20 * least) {
        break;
      }
      x = best_at(from[alpha] + way).x;
    }
  }
  std::ranges::sort(places, {}, &LeastSquaresSummary::cost);
  constexpr double alike = 1.8;  // a stride may land well to one side of a narrow minimum
  std::vector<VectorXd> best;
  for (const LeastSquaresSummary& place : places) {
    if (place.cost <= alike * least) {
      best.push_back(place.x);
    }
  }
  return best;
}

Names Refinement::needed(Names optional, const Bounds& bounds) const {
  // Two that can stand in for each other are both unclear until the weaker has gone.
  while (!optional.empty()) {
    const Solution solution = solve(parameters_.freeing(bounds, optional), far_reach).solution;
    const auto evidence = [&](const std::string& name) {
      const Eigen::Index i = parameters_.index(name);
      return abs(solution.x[i] - parameters_.start()[i]) / std::sqrt(solution.spread(i, i));
    };
    const auto weakest = std::ranges::min_element(optional, {}, evidence);
    constexpr double least_evidence = 1.5;  // in half intervals: about 1 in 400 by chance
    if (evidence(*weakest) > least_evidence) {
      break;
    }
    optional.erase(weakest);
  }
  return optional;
}

}  // namespace glintkit::detail
