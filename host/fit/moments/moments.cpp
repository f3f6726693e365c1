#include "host/fit/moments/moments.h"

#include <glintkit/glint.h>

#include "host/materials/lobe_definition.h"

namespace glintkit::detail {
namespace {

using Kind = Statistic::Kind;

SparkleBins bins_for(const PreparedPhotograph& shot, const Frame& frame, const FlakeLobe& flakes) {
  auto [low, high] = shot.span(frame.geometry, [&](const SurfacePoint<float>& point) {
    return flakes.round_slope(point.directions);
  });
  if (high - low < least_slope_span) {
    low = high;
  } else {  // blocks' centres stop short of the highlight and of the corners
    low = low < 0.1 * high ? 0 : low;
    high += 0.03 * (high - low);
  }
  // Rings that show the same would only add noise to the Jacobian.
  const double rings = clamp(std::ceil((high - low) / 0.015), 3.0, double{SparkleBins::rings});
  // The coarsest scale keeps 24 pixels a side, and need not go far past the widest blur.
  const double coarsest =
      std::min(std::min(frame.window.width, frame.window.height) / 24.0, 3.3 * frame.max_blur);
  const int scales = std::min(static_cast<int>(log2(coarsest)) + 1, SparkleBins::max_scales);
  return {scales, static_cast<float>(low), static_cast<float>(high), static_cast<float>(rings),
          static_cast<float>(0.03 * shot.typical + 1e-3 * shot.bright)};
}

}  // namespace

Moments::Moments(Backend& backend, const Lut& lut, const FitProblem& problem, const VectorXd& x,
                 std::function<void()> tick)
    : problem_(problem), tick_(std::move(tick)) {
  for (std::size_t shot = 0; shot < problem.shots().size(); ++shot) {
    tick_();
    observe(backend, lut, x, shot);
  }
}

void Moments::observe(Backend& backend, const Lut& lut, const VectorXd& x, std::size_t shot) {
  const PreparedPhotograph& given = problem_.shots()[shot];
  Frame frame = given.frame;
  frame.geometry = problem_.geometry(x, shot);
  pixels_ += static_cast<double>(frame.window.width) * frame.window.height;
  const Appearance reference = problem_.appearance(x, shot);
  const SparkleBins bins = bins_for(given, frame, reference.flakes);

  View& view =
      views_.emplace_back(backend.simulator(Glint({}, lut)->kernels(backend), frame), bins.scales);
  const Histograms histograms = view.simulator->observe(given.luminance.pixels, bins, reference);
  view.statistics = choose_statistics(bins, histograms);
  require(view.statistics.size() >= 12, "too few of the photograph's pixels are usable");
  for (Statistic& statistic : view.statistics) {
    statistic.shot = static_cast<int>(shot);
    statistics_.push_back(statistic);
  }
  observed_.conservativeResize(std::ssize(statistics_));
  observed_.tail(std::ssize(view.statistics)) = measure(view.statistics, histograms);

  for (const Block& block : given.blocks) {
    const SurfacePoint<float> point = surface_point(frame.geometry, block.centre.x, block.centre.y);
    const float place = bins.place(reference.flakes.round_slope(point.directions),
                                   frame.field(block.centre.x, block.centre.y));
    Ring& ring = view.rings.at(to_bits(bins.ring(place)));
    ring.pixels += block.pixels;
    const double share = block.pixels / ring.pixels;
    ring.angle_deg = mix<double>(ring.angle_deg, std::atan(point.slope()) * 180 / pi, share);
    ring.luminance = mix(ring.luminance, block.luminance, share);
  }
}

bool Moments::has_strong_texture() const {
  int strong_rings = 0;
  double finest = 0;
  for (Eigen::Index i = 0; const Statistic& own : statistics_) {
    const double contrast = std::exp(observed_[i++]);
    if (own.kind == Kind::energy && own.scale == 0) {
      finest = contrast;
    } else if (own.kind == Kind::energy && own.scale == 2) {
      // Noise would fall to a quarter over these two octaves.
      strong_rings += contrast > max(0.07, 0.6 * finest) ? 1 : 0;
    }
  }
  return strong_rings >= 3;  // a coat's highlight may sharpen one or two
}

bool Moments::is_mottled(const VectorXd& x) const {
  VectorXd rise = VectorXd::Zero(observed_.size());  // over the last two octaves
  std::array<Eigen::Index, SparkleBins::max_scales> of_ring{};
  double variance = 0;
  for (Eigen::Index i = 0; i < rise.size(); ++i) {
    const Statistic& own = statistics_[i];
    if (own.kind == Kind::energy) {
      of_ring.at(own.scale) = i;
      // Under 8 pixels, sparkle that is merely blurred still rises.
      if (own.scale >= 3 && own.scale + 1 == views_[own.shot].scales) {
        rise[i] = 1;
        rise[of_ring.at(own.scale - 2)] = -1;
        variance += 1 / own.pixels;
      }
    }
  }
  const double rings = max(rise.lpNorm<1>() / 2, 1.0);
  rise /= rings;
  constexpr double nearly_level = -0.2;
  const double clearly = 0.15 + 3 * std::sqrt(variance) / rings;
  return rise.dot(observed_) > max(rise.dot(simulate(x, 0).col(0)) + clearly, nearly_level);
}

MatrixXd Moments::run(const MatrixXd& points, int first_replicate, int replicate_step,
                      const HeldAlpha& held) const {
  MatrixXd values(observed_.size(), points.cols());
  Eigen::Index row = 0;
  for (std::size_t shot = 0; const View& view : views_) {
    tick_();
    // Most parameters of a capture of many photographs leave this one as it is.
    std::vector<Appearance> batch;
    std::vector<std::size_t> places;
    for (int i = 0; i < points.cols(); ++i) {
      const auto at = [&](std::optional<double> alpha) -> VectorXd {
        return alpha ? problem_.parameters().with(points.col(i), "alpha", *alpha)
                     : points.col(i).eval();
      };
      Appearance appearance =
          problem_.appearance(at(held.mean), shot, first_replicate + i * replicate_step);
      appearance.pattern_alpha = problem_.widths(at(held.pattern), "alpha");
      places.push_back(std::ranges::find(batch, appearance) - batch.begin());
      if (places.back() == batch.size()) {
        batch.push_back(appearance);
      }
    }
    std::vector<VectorXd> measured;
    for (const Histograms& counted : view.simulator->simulate(batch)) {
      measured.push_back(measure(view.statistics, counted));
    }
    for (Eigen::Index i = 0; const std::size_t place : places) {
      values.col(i++).segment(row, std::ssize(view.statistics)) = measured[place];
    }
    row += std::ssize(view.statistics);
    ++shot;
  }
  return values;
}

MatrixXd Moments::simulate(const MatrixXd& points, int replicate, const HeldAlpha& held) const {
  return run(points, replicate, 0, held);
}

MatrixXd Moments::replicates(const VectorXd& x, int first, int count) const {
  return run(x.replicate(1, count), first, 1, {});
}

std::vector<MatchedStatistic> Moments::matched(std::size_t shot, const VectorXd& fitted,
                                               const VectorXd& deviations) const {
  std::vector<MatchedStatistic> rows;
  for (Eigen::Index i = 0; i < observed_.size(); ++i) {
    const Statistic& s = statistics_[i];
    const Ring& ring = views_[shot].rings[s.ring];
    if (s.shot != static_cast<int>(shot) || s.kind == Kind::median || ring.pixels == 0) {
      continue;
    }
    const double measured = s.kind == Kind::mean ? ring.luminance : std::exp(observed_[i]);
    rows.push_back({s.kind == Kind::mean ? "brightness"
                    : s.kind == Kind::energy
                        ? text("contrast at ", 1 << s.scale, " px")
                        : text("spread from ", 100 * s.lower, "% to ", 100 * s.upper, "%"),
                    ring.angle_deg, measured, measured * std::exp(fitted[i] - observed_[i]),
                    deviations[i]});
  }
  return rows;
}

}  // namespace glintkit::detail
