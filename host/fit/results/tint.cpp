// How much the sparkles' colours differ from one another.
#include <glintkit/glint.h>

#include "host/fit/results/color_sums.h"
#include "host/fit/results/colors.h"

namespace glintkit::detail {
namespace {

using namespace color_sums;

struct SparklingPlace {
  SurfacePoint<float> point;
  double weight;
};

/// The covariance of the channels' sparkle. Pixels `lag` apart differ by sparkle and noise, and
/// neighbours by less of the sparkle and as much noise.
Matrix3d sparkle_covariance(const PreparedPhotograph& shot, const Block& block, int lag,
                            const Vector3d& gradient) {
  Matrix3d sum = Matrix3d::Zero();
  const auto rgb = [&](std::int64_t i) {
    return Eigen::Vector3f(&shot.photograph.pixels[3 * i]).cast<double>().eval();
  };
  const auto is_usable = [&](std::int64_t i) {
    return shot.luminance.pixels[i] < shot.luminance.white;
  };
  const Rectangle& area = block.area;
  for (int y = area.y; y < area.y + area.height; y += lag) {
    Rectangle{area.x, y, area.width - lag, 1}.each_pixel(
        shot.frame.width, [&](int, int, std::int64_t i) {
          if (is_usable(i) && is_usable(i + 1) && is_usable(i + lag)) {
            // The lobe's own gradient is not sparkle.
            const Vector3d far = (rgb(i + lag) - rgb(i)) - gradient * lag;
            const Vector3d near = (rgb(i + 1) - rgb(i)) - gradient;
            sum += far * far.transpose() - near * near.transpose();
          }
        });
  }
  return sum / square(block.luminance);
}

/// How much more red and blue vary than luminance explains.
double hue_variance(const Matrix3d& covariance) {
  const double luminance = to_luminance().dot(covariance * to_luminance());
  const Vector3d shared = (covariance * to_luminance()).cwiseAbs2() / luminance;
  return luminance > 0 ? (covariance(0, 0) + covariance(2, 2)) / (shared[0] + shared[2]) - 1 : 0;
}

/// The same sum of covariances, for grey flakes at a tint of 1. The denser they are, the more a
/// tint stands out, since it scales a cell's whole value and not its departure from the mean.
Matrix3d fully_tinted(const FlakeLobe& flakes, const Lut& lut,
                      std::span<const SparklingPlace> places) {
  constexpr std::int64_t most_places = 256, draws = 512;
  const std::int64_t step = ceil_div(std::ssize(places), most_places);
  const std::int64_t count = places.empty() ? 0 : std::ssize(places) / step;
  std::vector<float> uv, footprints, lights, views;
  for (std::int64_t n = 0; n < count; ++n) {
    const SurfacePoint<float>& point = places[n * step].point;
    const Directions<float> d = flakes.turned(point.directions);
    const auto& [dx, dy] = point.footprint;
    footprints.insert(footprints.end(), {dx.x, dx.y, dy.x, dy.y});
    lights.insert(lights.end(), {d.l.x, d.l.y, d.l.z});
    views.insert(views.end(), {d.v.x, d.v.y, d.v.z});
  }
  for (std::uint32_t n = 0; n < 2 * draws * count; ++n) {
    uv.push_back(4 * signed_fraction<float>(random_word(n, 0U)));
  }
  const Glint glint({.alpha_x = min(flakes.alpha.x, 1.0F),
                     .alpha_y = min(flakes.alpha.y, 1.0F),
                     .log_density = flakes.values[0],
                     .relative_area = flakes.values[1],
                     .density_spread = flakes.values[2]},
                    lut);
  const std::vector<float> rgb =
      Material({.workflow = Workflow::paint,
                .base_color = {},
                .flake_color = Rgb{1, 1, 1},
                .glint = glint,
                .sparkle_tint = 1})
          .list(Reflection::brdf, {{"uv", {uv.data(), {count, draws, 2}}},
                                   {"footprint", {footprints.data(), {count, 1, 2, 2}}},
                                   {"light", {lights.data(), {count, 1, 3}}},
                                   {"view", {views.data(), {count, 1, 3}}}})
          .to_vector({Device::Kind::cpu});
  Matrix3d sum = Matrix3d::Zero();
  for (std::int64_t n = 0; n < draws * count; ++n) {
    const auto& [point, weight] = places[n / draws * step];
    const double mean = flakes.mean_brdf(point.directions) * flakes.values[1] + 1e-30;
    const Vector3d departure = Eigen::Vector3f(&rgb[3 * n]).cast<double>().array() / mean - 1;
    sum += weight * departure * departure.transpose();
  }
  return sum * static_cast<double>(step);
}

/// The tint at which flakes of this colour show that hue variance, if grey ones at a tint of 1
/// show `hue_share`. In a saturated colour, a tint also moves luminance.
double strength_of(double measured, const Rgb& flake_color, double hue_share) {
  const Vector3d color = Vector3d(flake_color.data()).cwiseMax(1e-3);
  const Tints<double> tints = tints_of<double>({color[0], color[1], color[2]}, 1);
  const Vector3d along = color.cwiseProduct(Vector3d(tints.red.x, tints.green.x, tints.blue.x));
  const Vector3d across = color.cwiseProduct(Vector3d(tints.red.y, tints.green.y, tints.blue.y));
  const Matrix3d hued = hue_share * (along * along.transpose() + across * across.transpose());
  double strength = 0;
  for (int bit = 1; bit <= 20; ++bit) {
    const double higher = strength + std::ldexp(1.0, -bit);
    if (hue_variance(color * color.transpose() + square(higher) * hued) < measured) {
      strength = higher;
    }
  }
  return strength;
}

/// How the block's mean colour changes from one pixel to the next on its right.
Vector3d gradient_of(const Appearance& appearance, const Colors& colors, const Geometry& geometry,
                     const Block& block) {
  const auto color = [&](float step) {
    const SurfacePoint<float> point =
        surface_point(geometry, block.centre.x + step, block.centre.y);
    const float flakes = appearance.flakes.mean_brdf(point.directions);
    const auto channel = [&](int c) {
      return colors.in_channel(appearance, c).paint.radiance(point, flakes);
    };
    return Vector3d(channel(0), channel(1), channel(2));
  };
  const Vector3d right = color(1), left = color(-1);
  return (right - left) * block.luminance / max(to_luminance().dot(right + left), 1e-30);
}

}  // namespace

Estimate fit_tint(const FitProblem& problem, const VectorXd& x, const Lut& lut,
                  const Colors& colors) {
  double sharpest = INFINITY;
  PerPatch sparkle = zeros();
  Matrix3d tinted = Matrix3d::Zero();
  for (std::size_t i = 0; i < problem.shots().size(); ++i) {
    const PreparedPhotograph& shot = problem.shots()[i];
    if (shot.photograph.channels != 3) {
      continue;
    }
    const Appearance appearance = problem.appearance(x, i);
    const Geometry geometry = problem.geometry(x, i);
    const auto lag = static_cast<int>(3 * appearance.lens.blur) + 2;
    sharpest = min(sharpest, double{appearance.lens.blur});
    std::vector<SparklingPlace> places;
    for (const Block& block : shot.blocks) {
      const SurfacePoint<float> point = surface_point(geometry, block.centre.x, block.centre.y);
      const double share = shares_of(appearance, point)[0];
      const std::int64_t pairs = (block.area.width - lag) * ceil_div(block.area.height, lag);
      if (shows_color(shot, block) && share > 0.1 && pairs > 0) {
        sparkle[block.patch] +=
            square(share) *
            sparkle_covariance(shot, block, lag, gradient_of(appearance, colors, geometry, block));
        places.push_back({point, square(square(share)) * static_cast<double>(pairs)});
      }
    }
    tinted += fully_tinted(appearance.flakes, lut, places);
  }
  // Sparse flakes give a half, and nothing gives less.
  const double hue_share = max(hue_variance(tinted), 0.5);
  const Estimate tint = jackknife([&](int patch) {
    return strength_of(hue_variance(total(sparkle, patch)), colors.flakes, hue_share);
  });
  // A sensor's colour mosaic tints sharp sparkles too. Bilinear demosaicing, simulated, gave up to
  // this.
  const double of_mosaic = 0.33 / std::pow(sharpest, 3);
  return {tint.value, std::sqrt(max(square(max(tint.low, 0.0)) - square(of_mosaic), 0.0)),
          min(tint.high, 1.0)};
}

}  // namespace glintkit::detail
