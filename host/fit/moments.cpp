#include "host/fit/moments.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include "backend/errors.h"
#include "host/glint.h"

namespace glintkit {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double least_blur = 0.3;

SparkleBins bins_for(const Frame& frame, const Profile& profile) {
  float max_slope = 0;
  for (const int x : {0, frame.width}) {
    for (const int y : {0, frame.height}) {
      max_slope =
          max(surface_point(frame.geometry, static_cast<float>(x), static_cast<float>(y)).slope(),
              max_slope);
    }
  }
  // The coarsest scale keeps 24 pixels a side, and need not go far past the widest blur.
  const double coarsest =
      std::min(std::min(frame.width, frame.height) / 24.0, 2.5 * frame.max_blur);
  const int scales = std::min(static_cast<int>(log2(coarsest)) + 1, SparkleBins::max_scales);
  return {scales, max_slope, static_cast<float>(0.03 * profile.typical + 1e-3 * profile.peak)};
}

Shot prepare(Backend& backend, const Photograph& photograph, const Lut& lut) {
  Shot shot{{}, luminance_of(photograph), {}, {}, {}, {}};
  shot.profile = fit_profile(photograph, shot.luminance);
  const float longest = static_cast<float>(std::max(photograph.width, photograph.height));
  shot.frame = {shot.profile.geometry, photograph.width, photograph.height,
                std::clamp(longest / 400, 5.0F, BlurKernel::largest_sigma)};
  shot.simulator = backend.simulator(Glint({}, lut).model(), *lut, shot.frame);

  const SparkleBins bins = bins_for(shot.frame, shot.profile);
  const Appearance reference{shot.profile.alpha,           0, shot.profile.paint, 0,
                             {0, 0, shot.luminance.white}, 0};
  const Histograms histograms =
      shot.simulator->observe(std::exchange(shot.luminance.pixels, {}), bins, reference);
  shot.statistics = choose_statistics(bins, histograms);
  require(shot.statistics.size() >= 20, "too few of the photograph's pixels are usable");
  shot.observed = measure(shot.statistics, histograms);
  return shot;
}

/// The relative noise of a typical pixel, if noise made all the fine contrast of the calmest ring.
double noise_ceiling(const Shot& shot) {
  double least = 0;
  for (Eigen::Index i = 0; const Statistic& statistic : shot.statistics) {
    const double value = shot.observed[i++];
    const bool is_fine = statistic.kind == Statistic::Kind::energy && statistic.scale == 0;
    least = is_fine && statistic.ring >= SparkleBins::rings / 2 ? std::min(least, value) : least;
  }
  return std::exp(least);
}

}  // namespace

Moments::Moments(Backend& backend, const Capture& capture, const Lut& lut,
                 std::function<void()> tick)
    : pixel_size_(pixel_size(capture.front())), tick_(std::move(tick)) {
  for (const Photograph& photograph : capture) {
    tick_();
    const Shot& shot = shots_.emplace_back(prepare(backend, photograph, lut));
    statistics_.insert(statistics_.end(), shot.statistics.begin(), shot.statistics.end());
    observed_.conservativeResize(std::ssize(statistics_));
    observed_.tail(shot.observed.size()) = shot.observed;
  }
  add_parameters(lut->shape().levels);
}

std::string Moments::own(std::string_view name, std::size_t shot) {
  return shot == 0 ? std::string(name) : text(name, "_", shot + 1);
}

std::vector<std::string> Moments::names(bool of_texture) const {
  std::vector<std::string> chosen;
  for (const Parameter& parameter : parameters_.list()) {
    const auto begins = [&](const char* stem) { return parameter.name.starts_with(stem); };
    if (of_texture ==
        std::ranges::any_of(std::array{"log_density", "blur_px", "shot_noise", "read_noise"},
                            begins)) {
      chosen.push_back(parameter.name);
    }
  }
  return chosen;
}

double Moments::density_at_level(double lut_level) const {
  return 2 * (lut_level * std::numbers::ln2 - std::log(pixel_size_));
}

void Moments::add_parameters(int lut_levels) {
  const Profile& first = shots_.front().profile;
  const Paint& paint = first.paint;
  for (std::size_t i = 0; const Shot& shot : shots_) {
    const double typical = shot.profile.typical;
    const double noise = noise_ceiling(shot);
    if (i > 0) {
      parameters_.add({own("exposure", i), 1e-6, 1e6, 0.03, 0}, shot.profile.peak / first.peak);
    }
    parameters_.add({own("blur_px", i), least_blur, shot.frame.max_blur, 0.05, 0}, 1);
    parameters_.add({own("shot_noise", i), 0, typical, 0.1, 1e-5 * typical},
                    0.3 * square(noise) * typical);
    parameters_.add({own("read_noise", i), 0, typical, 0.1, 0.3 * noise * typical},
                    0.2 * noise * typical);
    ++i;
  }
  // A lobe of this weight would be about as bright as the highlight.
  const double lobe_scale = first.peak * 4 * pi * square(first.alpha);
  parameters_.add({"diffuse", 0, 100 * first.peak, 0.03, 0.1 * first.typical}, paint.diffuse);
  parameters_.add({"coat", 0, 1e3 * lobe_scale, 0.15, 1e-3 * lobe_scale}, paint.coat);
  parameters_.add({"coat_ratio", least_coat_ratio, most_coat_ratio, 0.1, 0},
                  paint.coat_alpha.x / first.alpha);
  parameters_.add({"flake_brightness", 0, 1e4 * lobe_scale, 0.03, 1e-3 * lobe_scale},
                  paint.flake_brightness);
  // These two come last: a change in any other reuses the glint render before it.
  parameters_.add({"alpha", least_alpha, 1, 0.03, 0}, first.alpha);
  // Past these levels nearly every cell is on the LUT's first level, or smooth.
  parameters_.add({"log_density",
                   std::max(density_at_level(-5), 0.0),
                   density_at_level(lut_levels + 8),
                   0.25,
                   {}},
                  density_at_level(4));
}

Appearance Moments::appearance(const VectorXd& x, std::size_t shot, int replicate) const {
  const auto get = [&](std::string_view name) {
    return static_cast<float>(parameters_.get(x, name));
  };
  const float exposure = shot == 0 ? 1 : get(own("exposure", shot));
  const float coat_alpha = get("alpha") * get("coat_ratio");
  return {
      get("alpha"),
      get("log_density"),
      {exposure * get("flake_brightness"),
       exposure * get("diffuse"),
       exposure * get("coat"),
       {coat_alpha, coat_alpha}},
      get(own("blur_px", shot)),
      {get(own("shot_noise", shot)), get(own("read_noise", shot)), shots_[shot].luminance.white},
      // Replicate 0 is left out: a simulated photograph is likely to show that very pattern.
      101 + replicate * static_cast<int>(shots_.size()) + static_cast<int>(shot)};
}

MatrixXd Moments::run(const MatrixXd& points, int first_replicate, int replicate_step) const {
  MatrixXd values(observed_.size(), points.cols());
  Eigen::Index row = 0;
  for (std::size_t shot = 0; shot < shots_.size(); ++shot) {
    tick_();
    std::vector<Appearance> batch;
    batch.reserve(points.cols());
    for (int i = 0; i < points.cols(); ++i) {
      batch.push_back(appearance(points.col(i), shot, first_replicate + i * replicate_step));
    }
    const std::vector<Statistic>& statistics = shots_[shot].statistics;
    for (Eigen::Index i = 0; const Histograms& counted : shots_[shot].simulator->simulate(batch)) {
      values.col(i++).segment(row, std::ssize(statistics)) = measure(statistics, counted);
    }
    row += std::ssize(statistics);
  }
  return values;
}

MatrixXd Moments::simulate(const MatrixXd& points, int replicate) const {
  return run(points, replicate, 0);
}

MatrixXd Moments::replicates(const VectorXd& x, int first, int count) const {
  return run(x.replicate(1, count), first, 1);
}

}  // namespace glintkit
