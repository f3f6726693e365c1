#include "host/fit/colors.h"

#include <Eigen/Cholesky>

#include "backend/threads.h"
#include "host/fit/jackknife.h"
#include "host/material.h"

namespace glintkit {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;
/// Errors in the lobes themselves, which patches share, mix their colours by about this much.
constexpr double lobe_mixing = 0.02;
using PerPatch = std::array<Matrix3d, Shot::patches>;

Vector3d to_luminance() { return Eigen::Vector3f(luminance_weights).cast<double>(); }

PerPatch zeros() {
  PerPatch sums;
  sums.fill(Matrix3d::Zero());
  return sums;
}

Matrix3d total(const PerPatch& sums, int left_out) {
  return std::accumulate(sums.begin(), sums.end(), Matrix3d::Zero().eval()) -
         (left_out < 0 ? Matrix3d::Zero() : sums[left_out]);
}

/// What a block's colour is made of: the shares of flakes, base and coat in its luminance.
Vector3d shares_of(const Appearance& appearance, const SurfacePoint<float>& point) {
  const Paint& paint = appearance.paint;
  const float flakes = appearance.flakes.mean_brdf(point.directions);
  const Vector3d lights(
      Paint{paint.flake_brightness, 0, 0, paint.coat_alpha}.radiance(point, flakes),
      Paint{0, paint.diffuse, 0, paint.coat_alpha, paint.ambient}.radiance(point, flakes),
      Paint{0, 0, paint.coat, paint.coat_alpha}.radiance(point, flakes));
  return lights / max(lights.sum(), 1e-30);
}

struct SparklingPlace {
  SurfacePoint<float> point;
  double flake_share;
};

/// The covariance of the channels' sparkle. Pixels `lag` apart differ by sparkle and noise, and
/// neighbours by less of the sparkle and as much noise.
Matrix3d sparkle_covariance(const Shot& shot, const Block& block, int lag) {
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
            const Vector3d far = rgb(i + lag) - rgb(i);
            const Vector3d near = rgb(i + 1) - rgb(i);
            sum += far * far.transpose() - near * near.transpose();
          }
        });
  }
  return sum / square(block.luminance);
}

/// How much more red and blue vary than luminance explains. It grows as the tint squared.
double hue_variance(const Matrix3d& covariance) {
  const double luminance = to_luminance().dot(covariance * to_luminance());
  const Vector3d shared = (covariance * to_luminance()).cwiseAbs2() / luminance;
  return luminance > 0 ? (covariance(0, 0) + covariance(2, 2)) / (shared[0] + shared[2]) - 1 : 0;
}

/// The same sum of covariances, for these flakes at a tint of 1. The denser they are, the more a
/// tint stands out, since it scales a cell's whole value and not its departure from the mean.
Matrix3d fully_tinted(const Flakes& flakes, const Lut& lut,
                      std::span<const SparklingPlace> places) {
  constexpr std::int64_t most_places = 256, draws = 64;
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
                     .log_density = flakes.log_density,
                     .relative_area = flakes.relative_area,
                     .density_spread = flakes.density_spread},
                    lut);
  const std::vector<float> rgb =
      Material({.workflow = Workflow::paint, .base_color = {}, .glint = glint, .sparkle_tint = 1})
          .list(Reflection::brdf, {{"uv", {uv.data(), {count, draws, 2}}},
                                   {"footprint", {footprints.data(), {count, 1, 2, 2}}},
                                   {"light", {lights.data(), {count, 1, 3}}},
                                   {"view", {views.data(), {count, 1, 3}}}})
          .to_vector({Device::Kind::cpu});
  Matrix3d sum = Matrix3d::Zero();
  for (std::int64_t n = 0; n < draws * count; ++n) {
    const auto& [point, share] = places[n / draws * step];
    const double mean = flakes.mean_brdf(point.directions) * flakes.relative_area + 1e-30;
    const Vector3d departure = Eigen::Vector3f(&rgb[3 * n]).cast<double>().array() / mean - 1;
    sum += square(square(share)) * departure * departure.transpose();
  }
  return sum * static_cast<double>(step);
}

}  // namespace

FittedColors fit_colors(const Unknowns& unknowns, const Eigen::VectorXd& x, const Lut& lut,
                        bool has_sparkle) {
  PerPatch normal = zeros();
  PerPatch target = zeros();
  PerPatch sparkle = zeros();
  Matrix3d tinted = Matrix3d::Zero();
  bool has_color = false;
  for (std::size_t i = 0; i < unknowns.shots().size(); ++i) {
    const Shot& shot = unknowns.shots()[i];
    if (shot.photograph.channels != 3) {
      continue;
    }
    has_color = true;
    const Appearance appearance = unknowns.appearance(x, i);
    const Geometry geometry = unknowns.geometry(x, i);
    std::vector<SparklingPlace> places;
    for (const Block& block : shot.blocks) {
      const Vector3d rgb(block.rgb.data());
      if (block.luminance < 0.7 * shot.luminance.white && rgb.minCoeff() > 0) {
        const SurfacePoint<float> point = surface_point(geometry, block.centre.x, block.centre.y);
        const Vector3d shares = shares_of(appearance, point);
        normal[block.patch] += shares * shares.transpose();
        target[block.patch] += shares * rgb.transpose() / to_luminance().dot(rgb);
        if (has_sparkle) {
          const auto lag = static_cast<int>(3 * appearance.lens.blur) + 2;
          sparkle[block.patch] += square(shares[0]) * sparkle_covariance(shot, block, lag);
          if (shares[0] > 0.1) {
            places.push_back({point, shares[0]});
          }
        }
      }
    }
    tinted += fully_tinted(appearance.flakes, lut, places);
  }
  FittedColors fitted;
  if (!has_color) {
    return fitted;
  }
  const std::array lobes{std::pair{"flake_", &fitted.colors.flakes},
                         std::pair{"base_", &fitted.colors.base},
                         std::pair{"coat_", &fitted.colors.coat}};
  for (int lobe = 0; lobe < 3; ++lobe) {
    for (int c = 0; const char* channel : {"red", "green", "blue"}) {
      // A lobe that the blocks barely show stays near grey, and its interval allows for that pull.
      const auto color = [&](int patch, double towards) {
        constexpr double pull = 0.1;
        const Matrix3d pulled = total(normal, patch) + pull * Matrix3d::Identity();
        return pulled.ldlt().solve(
            (total(target, patch).col(c).array() + pull * towards).matrix())[lobe];
      };
      const Estimate grey = jackknife([&](int patch) { return color(patch, 1); });
      const double reach = grey.high - grey.value + abs(color(-1, 2) - grey.value) + lobe_mixing;
      (*lobes[lobe].second)[c++] = max(grey.value, 0.0);
      fitted.estimates[std::string(lobes[lobe].first) + channel] = {
          max(grey.value, 0.0), max(grey.value - reach, 0.0), max(grey.value + reach, 0.0)};
    }
  }
  if (has_sparkle) {
    // Sparse flakes give a half, and nothing gives less.
    const double at_full_tint = max(hue_variance(tinted), 0.5);
    const Estimate tint = jackknife([&](int patch) {
      return std::sqrt(clamp(hue_variance(total(sparkle, patch)) / at_full_tint, 0.0, 1.0));
    });
    fitted.colors.sparkle_tint = tint.value;
    fitted.estimates["sparkle_tint"] = {tint.value, max(tint.low, 0.0), min(tint.high, 1.0)};
  }
  return fitted;
}

}  // namespace glintkit
