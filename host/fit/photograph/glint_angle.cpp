#include "host/fit/photograph/glint_angle.h"

#include <Eigen/Core>
#include <numeric>

#include "host/capture/block_map.h"

namespace glintkit::detail {
namespace {

const double bump_radius = std::sqrt(1.8);  // in glint angles
constexpr double most_move_deg = 4;         // of the half vector
/// Nearer to 0 or 1, a correlation only bounds the angle.
constexpr Range telling_correlations{0.03, 0.97};
/// A real flake's beam is only roughly the model's bump, and a flat lamp's is a disc.
constexpr double shape_error = 0.08;
constexpr int patches_a_side = 6, patches = patches_a_side * patches_a_side;

double move_deg(const PreparedPhotograph& first, const PreparedPhotograph& second,
                const Vec2<float>& pixel) {
  const Vec3<float> move = surface_point(first.geometry, pixel.x, pixel.y).directions.h -
                           surface_point(second.geometry, pixel.x, pixel.y).directions.h;
  return std::sqrt(dot(move, move)) * 180 / pi;
}

bool share_a_view(const PreparedPhotograph& first, const PreparedPhotograph& second) {
  Geometry relit = second.geometry;
  relit.light = first.geometry.light;
  relit.light_distance = first.geometry.light_distance;
  return relit == first.geometry && first.frame.width == second.frame.width &&
         first.frame.height == second.frame.height && first.given.lamp_deg == second.given.lamp_deg;
}

/// For each patch: the covariances first-first, second-second and first-second, and the first of
/// those times the half vector's move. Each pairs a pixel with the one below, which shares its
/// sparkle and not its noise.
std::array<Eigen::Array4d, patches> covariances(const PreparedPhotograph& first,
                                                const PreparedPhotograph& second) {
  const Rectangle& window = first.frame.window;
  const int width = first.frame.width, lag = static_cast<int>(2 * first.frame.max_blur);
  const BlockMap background =
      block_medians(first.luminance.pixels, width, first.frame.height,
                    std::max(std::min(window.width, window.height) / 16, 8));
  std::array<Eigen::Array4d, patches> sums;
  parallel_for_each(patches, 1, [&](std::int64_t patch) {
    const auto [row, column] = std::div(static_cast<int>(patch), patches_a_side);
    const int across = (window.width - 2 * lag) / patches_a_side;
    const int down = (window.height - 1) / patches_a_side;
    const Rectangle area{window.x + lag + column * across, window.y + row * down, across, down};
    Eigen::Array4d sum = Eigen::Array4d::Zero();
    area.each_pixel(width, [&](int x, int y, std::int64_t i) {
      const auto band = [&](const PreparedPhotograph& each, std::int64_t at) {
        const float* pixel = &each.luminance.pixels[at];
        return double{pixel[0] - (pixel[-lag] + pixel[lag]) / 2};
      };
      const double a = band(first, i), a_below = band(first, i + width);
      const double b = band(second, i), b_below = band(second, i + width);
      const double level = background.at(x, y);
      // The sparkle's variance goes as the level. Near white, it clips.
      if (std::isfinite(a + a_below + b + b_below) && level > 0 &&
          level < first.luminance.white / 2) {
        sum += Eigen::Array4d(a * a_below, b * b_below, (a * b_below + b * a_below) / 2, 0) / level;
      }
    });
    sum[3] = sum[0] * move_deg(first, second, area.centre());
    sums.at(patch) = sum;
  });
  return sums;
}

std::optional<Estimate> angle_of_pair(const PreparedPhotograph& first,
                                      const PreparedPhotograph& second) {
  const auto sums = covariances(first, second);
  const Eigen::Array4d all =
      std::accumulate(sums.begin(), sums.end(), Eigen::Array4d::Zero().eval());
  const auto correlation = [](const Eigen::Array4d& s) { return s[2] / std::sqrt(s[0] * s[1]); };
  const auto log_angle = [&](const Eigen::Array4d& s) {
    double low = 0, high = 2 * bump_radius;
    for (int halving = 0; halving < 16; ++halving) {
      (bump_correlation((low + high) / 2) > correlation(s) ? low : high) = (low + high) / 2;
    }
    return std::log(s[3] / s[0] / high);
  };
  const double found = correlation(all);
  if (!(found > telling_correlations.low && found < telling_correlations.high)) {
    return std::nullopt;
  }
  const double value = log_angle(all);
  double variance = 0;  // the jackknife's
  for (const Eigen::Array4d& patch : sums) {
    variance += square(log_angle(all - patch) - value);
  }
  const double reach = std::hypot(2 * std::sqrt(variance), shape_error);
  const auto own_part = [&](double log_whole) {
    const double own2 = std::exp(2 * log_whole) - square(first.given.lamp_deg.value_or(0) / 4);
    return std::sqrt(max(own2, square(least_glint_angle_deg)));
  };
  const Estimate angle{own_part(value), own_part(value - reach), own_part(value + reach)};
  return angle.low < angle.high ? std::optional(angle) : std::nullopt;
}

}  // namespace

double bump_correlation(double glint_angles) {
  constexpr int steps = 24;
  const auto bump = [](double x, double y) { return square(max(1 - x * x - y * y, 0.0)); };
  double shared = 0, own = 0;
  Rectangle{-steps, 0, 2 * steps, steps}.each_pixel(0, [&](int column, int row, std::int64_t) {
    const double x = (column + 0.5) / steps, y = (row + 0.5) / steps;
    shared += bump(x, y) * bump(x - glint_angles / bump_radius, y);
    own += square(bump(x, y));
  });
  return shared / own;
}

std::optional<Estimate> measure_glint_angle(const std::vector<PreparedPhotograph>& photographs) {
  std::optional<Estimate> best;
  for (auto first = photographs.begin(); first != photographs.end(); ++first) {
    for (auto second = first + 1; second != photographs.end(); ++second) {
      const double move = move_deg(*first, *second, first->frame.window.centre());
      if (share_a_view(*first, *second) && move > 0 && move < most_move_deg) {
        const std::optional<Estimate> own = angle_of_pair(*first, *second);
        best = own && (!best || own->high / own->low < best->high / best->low) ? own : best;
      }
    }
  }
  return best;
}

}  // namespace glintkit::detail
