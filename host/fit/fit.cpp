// The stages of a fit.
#include "host/fit.h"

#include <algorithm>
#include <limits>

#include "backend/errors.h"
#include "host/fit/moments.h"
#include "host/fit/uncertainty.h"
#include "host/fit/verdict.h"

namespace glintkit {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
/// How much worse the match must get without a term for that term to be believed. The statistics
/// are correlated, so this is well above the usual chi-square thresholds.
constexpr double coat_evidence = 16;
constexpr double sparkle_evidence = 40;

class Fitter {
 public:
  Fitter(Backend& backend, const Capture& capture, const FitOptions& options, double pixels)
      : progress_(options.progress),
        moments_(backend, capture, options.lut, [this] { report(); }),
        parameters_(moments_.parameters()),
        large_(pixels > 2e6),
        least_contrast_(std::ranges::min(capture, {}, &Photograph::least_contrast).least_contrast),
        x_(parameters_.start()),
        bounds_(parameters_.bounds()),
        weights_(rough_weights(moments_.statistics())),
        target_(moments_.observed()) {}

  FitResult run() {
    stage("Searching density and blur", 0.1);
    scan();
    stage("Matching statistics", 0.2);
    descend(5);
    if (scan_coats()) {
      descend(5);
    }
    stage("Weighing statistics", 0.4);
    for (int round = 0; round < 3; ++round) {
      const VectorXd before = x_;
      reweigh(large_ ? 6 : 10);
      descend(2);
      if (moved_little(before)) {
        break;
      }
    }
    stage("Testing the coat and the sparkle", 0.6);
    const bool has_coat =
        keep_unless_needless("coat", 0, {"coat", "coat_ratio"}, coat_evidence, all_statistics());
    const bool has_sparkle =
        keep_unless_needless("log_density", parameters_["log_density"].high, sparkle_parameters(),
                             is_visible(x_) ? sparkle_evidence : INFINITY, contrasts());
    stage("Finding intervals", 0.7);
    FitResult result = conclude(has_coat, has_sparkle);
    stage("Done", 1);
    return result;
  }

  const Moments& moments() const { return moments_; }
  const VectorXd& solution() const { return x_; }

 private:
  void report() const {
    if (progress_) {
      progress_(stage_, done_);
    }
  }

  void stage(std::string name, double done) {
    stage_ = std::move(name);
    done_ = done;
    report();
  }

  /// One fixed pattern, so that differences between nearby points are not drowned by chance.
  MatrixXd residuals(const MatrixXd& points) const {
    return weights_.asDiagonal() * (moments_.simulate(points, 0).colwise() - target_);
  }

  LeastSquaresSummary minimize_from(const VectorXd& start, const Bounds& bounds, double tolerance,
                                    int iterations) const {
    return minimize([this](const MatrixXd& points) { return residuals(points); }, start, bounds,
                    {.tolerance = tolerance, .max_iterations = iterations});
  }

  void descend(double tolerance) { x_ = minimize_from(x_, bounds_, tolerance, 20).x; }

  /// By less than one step, or than a quarter of the interval.
  bool moved_little(const VectorXd& before, const MatrixXd& spread = {}) const {
    return std::ranges::all_of(
        std::array{"alpha", "log_density", "blur_px"}, [&](const char* name) {
          const Eigen::Index i = parameters_.index(name);
          return abs(x_[i] - before[i]) <
                 max(spread.size() > 0 ? std::sqrt(spread(i, i)) / 2 : 0, 1.0);
        });
  }

  VectorXd with_blur(VectorXd x, double blur) const {
    for (std::size_t shot = 0; shot < moments_.shots().size(); ++shot) {
      x = parameters_.with(x, Moments::own("blur_px", shot), blur);
    }
    return x;
  }

  /// Density and blur are the two parameters that the smooth profile says nothing about.
  void scan() {
    constexpr std::array levels{-2.0, 1.0, 4.0, 7.0, 10.0};
    const std::array blurs{0.6, 1.3, 0.5 * moments_.shots().front().frame.max_blur};
    MatrixXd points(x_.size(), levels.size() * blurs.size());
    for (Eigen::Index column = 0; const double level : levels) {
      for (const double blur : blurs) {
        points.col(column++) =
            parameters_.with(with_blur(x_, blur), "log_density", moments_.density_at_level(level));
      }
    }
    move_to_best(points);
  }

  /// A coat that has shrunk under a clipped highlight changes nothing, so no gradient brings it
  /// back.
  bool scan_coats() {
    constexpr std::array ratios{0.04, 0.1, 0.25};
    constexpr std::array peaks{0.3, 2.0, 12.0, 80.0};  // over the flake lobe's
    MatrixXd points = x_.replicate(1, 1 + ratios.size() * peaks.size());
    for (Eigen::Index column = 1; const double ratio : ratios) {
      for (const double peak : peaks) {
        const double coat = parameters_.get(x_, "flake_brightness") * peak * square(ratio);
        points.col(column++) =
            parameters_.with(parameters_.with(x_, "coat_ratio", ratio), "coat", coat);
      }
    }
    return move_to_best(points) > 0;
  }

  Eigen::Index move_to_best(const MatrixXd& points) {
    Eigen::Index best = 0;
    residuals(points).colwise().squaredNorm().minCoeff(&best);
    x_ = points.col(best);
    return best;
  }

  /// Takes weights from replicates, and moves the target by the fixed pattern's own luck.
  Scatter reweigh(int count) {
    const MatrixXd replicates = moments_.replicates(x_, 0, count);
    Scatter scatter(moments_.statistics(), replicates);
    scatter.allow_for_misfit(scatter.mean() - moments_.observed());
    weights_ = scatter.weights();

    target_ = moments_.observed() + replicates.col(0) - scatter.mean();
    return scatter;
  }

  /// Without sparkle, nothing shows the blur either.
  std::vector<std::string> sparkle_parameters() const {
    std::vector<std::string> names{"log_density"};
    for (std::size_t shot = 0; shot < moments_.shots().size(); ++shot) {
      names.push_back(Moments::own("blur_px", shot));
    }
    return names;
  }

  VectorXd all_statistics() const { return VectorXd::Ones(target_.size()); }

  /// Only contrast is evidence of sparkle: density also bends the mean a little, through the LUT.
  VectorXd contrasts() const {
    VectorXd chosen(target_.size());
    std::ranges::transform(moments_.statistics(), chosen.begin(), [](const Statistic& statistic) {
      return statistic.kind == Statistic::Kind::energy ? 1.0 : 0.0;
    });
    return chosen;
  }

  /// False if no photograph's encoding could tell this sparkle from its own rounding and
  /// compression.
  bool is_visible(const VectorXd& x) const {
    MatrixXd points = x.replicate(1, 2);
    points.col(1) = parameters_.with(x, "log_density", parameters_["log_density"].high);
    const MatrixXd contrast = moments_.simulate(points, 0).array().exp();
    return contrasts().cwiseProduct(contrast.col(0) - contrast.col(1)).maxCoeff() > least_contrast_;
  }

  double cost_at(const VectorXd& x, const VectorXd& counted) const {
    return counted.dot(residuals(x).col(0).cwiseAbs2());
  }

  /// Refits with a term switched off, and keeps that fit unless the counted statistics are clearly
  /// worse.
  bool keep_unless_needless(const char* name, double off, const std::vector<std::string>& held,
                            double evidence, const VectorXd& counted) {
    const double cost = cost_at(x_, counted);
    const VectorXd start = parameters_.with(x_, name, off);
    const Bounds bounds = parameters_.holding(bounds_, start, held);
    constexpr double beyond_repair = 100;
    if (cost_at(start, counted) > cost + beyond_repair * evidence) {
      return true;
    }
    const VectorXd without = minimize_from(start, bounds, 3, 4).x;
    if (cost_at(without, counted) > cost + evidence) {
      return true;
    }
    x_ = without;
    bounds_ = bounds;
    return false;
  }

  /// The least density whose sparkle the photograph could have hidden under a blur of one pixel.
  double density_lower_bound() const {
    const VectorXd smooth = with_blur(x_, 1);
    const double allowed = cost_at(smooth, contrasts()) + sparkle_evidence;
    double low = parameters_["log_density"].low;
    double high = parameters_["log_density"].high;
    while (high - low > 0.25) {
      const double middle = (low + high) / 2;
      const VectorXd x = parameters_.with(smooth, "log_density", middle);
      (cost_at(x, contrasts()) > allowed && is_visible(x) ? low : high) = middle;
    }
    return low;
  }

  /// One pattern's Jacobian is noisy, and noise in it would pass for information.
  MatrixXd mean_jacobian() const {
    const int patterns = large_ ? 1 : 3;
    MatrixXd sum = MatrixXd::Zero(target_.size(), x_.size());
    for (int pattern = 1; pattern <= patterns; ++pattern) {
      sum += central_jacobian(
          [&](const MatrixXd& points) { return moments_.simulate(points, -pattern); }, x_, bounds_,
          1.5);
    }
    return sum / patterns;
  }

  /// A last, linear step from the mean of many replicates takes the fixed pattern out of the
  /// answer. Returns the residuals there.
  VectorXd polish(Scatter& scatter, const MatrixXd& jacobian) {
    constexpr double linear_reach = 3;
    const VectorXd anchor = x_;
    const Bounds near{bounds_.low.cwiseMax((anchor.array() - linear_reach).matrix()),
                      bounds_.high.cwiseMin((anchor.array() + linear_reach).matrix())};
    const auto differences = [&](const MatrixXd& points) -> MatrixXd {
      return (jacobian * (points.colwise() - anchor)).colwise() +
             (scatter.mean() - moments_.observed());
    };
    const auto solve = [&](const VectorXd& weights, const std::vector<std::string>& held) {
      const auto weighted = [&](const MatrixXd& points) -> MatrixXd {
        return weights.asDiagonal() * differences(points);
      };
      x_ = minimize(weighted, x_, parameters_.holding(near, x_, held), {.tolerance = 1e-3}).x;
      scatter.allow_for_misfit(differences(x_));
    };
    for (int round = 0; round < 3; ++round) {
      if (scatter.misfit(differences(x_)) < evident_misfit) {
        solve(scatter.weights(), {});
      } else {
        // Otherwise the lobes bend to mend the texture, and the density to mend the profile.
        solve(scatter.profile_weights(), moments_.texture_parameters());
        solve(scatter.weights(), moments_.profile_parameters());
      }
    }
    return differences(x_);
  }

  FitResult conclude(bool has_coat, bool has_sparkle) {
    FitResult result{};
    MatrixXd spread;
    bool converged = false;
    // Where the polish has far to go, the fixed pattern led the search astray, and it is repeated.
    for (int passes_left = large_ ? 4 : 6; passes_left > 0; --passes_left) {
      const VectorXd before = x_;
      Scatter scatter = reweigh(large_ ? 12 : 32);
      const MatrixXd jacobian = mean_jacobian();
      result.misfit = scatter.misfit(polish(scatter, jacobian));
      spread = scatter.covariance(jacobian, bounds_) * square(scatter.interval_reach());
      if (converged = moved_little(before, spread); converged) {
        break;
      }
    }

    result.parameters = estimates_of(parameters_, x_, spread);
    auto& estimates = result.parameters;
    if (!has_coat) {
      estimates["coat"] = {0, 0, unknown};
      estimates["coat_alpha"] = {unknown, unknown, unknown};
    }
    if (!has_sparkle) {
      for (const std::string& name : sparkle_parameters()) {
        estimates[name] = {unknown, unknown, unknown};
      }
      estimates["log_density"].low = density_lower_bound();
    }
    bool highlight_in_frame = false;
    for (const Shot& shot : moments_.shots()) {
      const double x = shot.profile.highlight_x.value / shot.frame.width;
      const double y = shot.profile.highlight_y.value / shot.frame.height;
      // Near an edge, a highlight further out and wider looks much the same.
      highlight_in_frame |= min(x, y) > 0.1 && max(x, y) < 0.9;
    }
    judge(result, parameters_, {converged, highlight_in_frame});
    return result;
  }

  std::function<void(const std::string&, double)> progress_;
  std::string stage_ = "Finding the highlight";
  double done_ = 0;
  Moments moments_;
  const Parameters& parameters_;
  bool large_;  // chance matters less with many pixels, and renders cost more
  double least_contrast_;
  VectorXd x_;
  Bounds bounds_;
  VectorXd weights_, target_;
};

}  // namespace

FitResult fit(const Capture& capture, const FitOptions& options) {
  require(!capture.empty(), "the capture has no photograph");
  double pixels = 0;
  for (const Photograph& photograph : capture) {
    pixels += static_cast<double>(photograph.width) * photograph.height;
  }
  const int chosen = options.device.choose(pixels * 1e-5);
  const auto backend = options.device.backend(chosen);
  Fitter fitter(*backend, capture, options, pixels);
  FitResult result = fitter.run();
  result.device = device_name(chosen);
  for (std::size_t i = 0; const Shot& shot : fitter.moments().shots()) {
    result.parameters[Moments::own("highlight_x_px", i)] = shot.profile.highlight_x;
    result.parameters[Moments::own("highlight_y_px", i)] = shot.profile.highlight_y;
    Appearance appearance = fitter.moments().appearance(fitter.solution(), i, 0);
    const Colors colors = fit_colors(shot.profile, appearance);
    appearance.sensor.white = shot.luminance.ceiling;
    result.photographs.push_back({{shot.frame, appearance, colors},
                                  pixel_size(capture[i]),
                                  shot.luminance.clipped_fraction,
                                  shot.luminance.non_finite_pixels,
                                  shot.luminance.hot_pixels});
    ++i;
  }
  return result;
}

}  // namespace glintkit
