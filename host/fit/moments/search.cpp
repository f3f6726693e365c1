#include "host/fit/moments/search.h"

#include "host/fit/moments/uncertainty.h"

namespace glintkit::detail {
namespace {

/// How much worse the match must get without a term for that term to be believed. The statistics
/// are correlated, so this is well above the usual chi-square thresholds.
constexpr double coat_evidence = 16;
constexpr double sparkle_evidence = 40;

}  // namespace

bool moved_little(const Parameters& parameters, const VectorXd& before, const Solution& after,
                  double steps) {
  return std::ranges::all_of(std::array{"alpha", "log_density", "blur_px"}, [&](const char* name) {
    const Eigen::Index i = parameters.index(name);
    const double reach = after.spread.size() > 0 ? std::sqrt(after.spread(i, i)) : 0;
    return abs(after.x[i] - before[i]) < max(reach / 2, steps);
  });
}

Search::Search(const Moments& moments, const VectorXd& start, const Names& also_held)
    : x(start),
      moments_(moments),
      problem_(moments.problem()),
      parameters_(problem_.parameters()),
      weights_(rough_weights(moments.statistics())),
      target_(moments.observed()),
      contrasts_(target_.size()) {
  held_.pattern = parameters_.get(x, "alpha");
  bounds = parameters_.holding(
      parameters_.only(x, parameters_.in({Role::lobes, Role::camera, Role::texture})), x,
      also_held);
  std::ranges::transform(moments.statistics(), contrasts_.begin(), [](const Statistic& statistic) {
    return statistic.kind == Statistic::Kind::energy ? 1.0 : 0.0;
  });
}

void Search::find() {
  // Density and blur are the two parameters that the smooth profile says nothing about.
  constexpr std::array levels{-2.0, 1.0, 4.0, 7.0, 10.0};
  const std::array blurs{0.6, 1.3, 0.5 * problem_.shots().front().frame.max_blur};
  MatrixXd textures(x.size(), levels.size() * blurs.size());
  for (Eigen::Index column = 0; const double level : levels) {
    for (const double blur : blurs) {
      textures.col(column++) =
          parameters_.with(with_blur(x, blur), "log_density", problem_.density_at_level(level));
    }
  }
  move_to_best(textures);
  const int iterations = moments_.is_large() ? 4 : 20;
  // Rough weights are too rough to tell the camera's faults from the paint.
  const Bounds plain = parameters_.holding(bounds, x, parameters_.where([](const Parameter& p) {
    return p.role != Role::lobes && std::isfinite(p.prior);
  }));
  x = descend(x, plain, 5, iterations);

  held_.pattern = parameters_.get(x, "alpha");

  // A coat that has shrunk under a clipped highlight changes nothing, so no gradient brings it
  // back.
  constexpr std::array ratios{0.04, 0.1, 0.25};
  constexpr std::array peaks{0.3, 2.0, 12.0, 80.0};
  MatrixXd coats = x.replicate(1, 1 + ratios.size() * peaks.size());
  for (Eigen::Index column = 1; const double ratio : ratios) {
    for (const double peak : peaks) {
      coats.col(column++) = problem_.with_coat(x, ratio, peak);
    }
  }
  if (move_to_best(coats) > 0) {
    x = descend(x, plain, 5, iterations);
  }
}

void Search::settle() {
  for (int round = 0; round < (moments_.is_large() ? 2 : 3); ++round) {
    const MatrixXd replicates = moments_.replicates(x, 0, moments_.is_large() ? 6 : 10);
    ReplicateCovariance scatter(moments_.statistics(), replicates, moments_.is_rugged());
    scatter.allow_for_misfit(scatter.mean() - moments_.observed());
    held_.pattern = parameters_.get(x, "alpha");
    weights_ = scatter.weights();
    target_ = moments_.observed() + replicates.col(0) - scatter.mean();  // the pattern's own luck
    const VectorXd before = x;
    x = descend(x, bounds, 2, moments_.is_large() ? 3 : 20);
    if (moved_little(parameters_, before, {x, {}}, 1)) {
      break;
    }
  }
}

bool Search::needs_coat() {
  const Names coat = parameters_.where([](const Parameter& p) { return is_of_coat(p.name); });
  // A coat whose highlight is out of view cannot be ruled out.
  return parameters_["coat"].low > 0 || !problem_.shows_highlight() ||
         needs(parameters_.with(x, "coat", 0), coat, coat_evidence, VectorXd::Ones(target_.size()));
}

bool Search::needs_sparkle() {
  const Parameter& density = parameters_["log_density"];
  if (density.is_limited_by_user || moments_.has_strong_texture()) {
    return true;
  }
  const bool could_be_sparkle =
      !moments_.is_mottled(x) && !problem_.is_defocused(x) && is_visible(x);
  const VectorXd smooth =
      parameters_.with(parameters_.with(x, "log_density", density.high), "relative_area", 1);
  return needs(smooth, sparkle_parameters(), could_be_sparkle ? sparkle_evidence : INFINITY,
               contrasts_);
}

Names Search::sparkle_parameters() const {
  return parameters_.where([](const Parameter& parameter) {
    return parameter.role == Role::texture && parameter.name.find("noise") == std::string::npos;
  });
}

double Search::density_lower_bound() const {
  const VectorXd smooth = with_blur(x, 1);
  const double allowed = cost_at(smooth, contrasts_) + sparkle_evidence;
  double low = parameters_["log_density"].low;
  double high = parameters_["log_density"].high;
  while (high - low > 0.25) {
    const double middle = (low + high) / 2;
    const VectorXd point = parameters_.with(smooth, "log_density", middle);
    (cost_at(point, contrasts_) > allowed && is_visible(point) ? low : high) = middle;
  }
  return low;
}

/// One fixed pattern, so that differences between nearby points are not drowned by chance.
MatrixXd Search::residuals(const MatrixXd& points) const {
  return parameters_.with_priors(
      weights_.asDiagonal() * (moments_.simulate(points, 0, held_).colwise() - target_), points);
}

double Search::cost_at(const VectorXd& point, const VectorXd& counted) const {
  return counted.dot(residuals(point).col(0).head(counted.size()).cwiseAbs2());
}

VectorXd Search::descend(const VectorXd& start, const Bounds& within, double tolerance,
                         int iterations) const {
  return minimize([this](const MatrixXd& points) { return residuals(points); }, start, within,
                  {.tolerance = tolerance, .max_iterations = iterations})
      .x;
}

Eigen::Index Search::move_to_best(const MatrixXd& points) {
  Eigen::Index best = 0;
  residuals(points).colwise().squaredNorm().minCoeff(&best);
  x = points.col(best);
  return best;
}

VectorXd Search::with_blur(VectorXd point, double blur) const {
  for (const std::string& name : problem_.of_each("blur_px")) {
    point = parameters_.with(point, name, blur);
  }
  return point;
}

/// False if no photograph's encoding could tell this sparkle from its own rounding and compression.
bool Search::is_visible(const VectorXd& point) const {
  MatrixXd points = point.replicate(1, 2);
  points.col(1) = parameters_.with(point, "log_density", parameters_["log_density"].high);
  const MatrixXd contrast = moments_.simulate(points, 0).array().exp();
  for (Eigen::Index i = 0; i < contrast.rows(); ++i) {
    const PreparedPhotograph& shot = problem_.shots()[moments_.statistics()[i].shot];
    if (contrasts_[i] * (contrast(i, 0) - contrast(i, 1)) > shot.photograph.least_contrast) {
      return true;
    }
  }
  return false;
}

bool Search::needs(const VectorXd& without, const Names& held, double evidence,
                   const VectorXd& counted) {
  const double cost = cost_at(x, counted);
  constexpr double beyond_repair = 100;
  if (cost_at(without, counted) > cost + beyond_repair * evidence) {
    return true;
  }
  const Bounds narrower = parameters_.holding(bounds, without, held);
  const VectorXd repaired = descend(without, narrower, 3, 4);
  if (cost_at(repaired, counted) > cost + evidence) {
    return true;
  }
  x = repaired;
  bounds = narrower;
  return false;
}

}  // namespace glintkit::detail
