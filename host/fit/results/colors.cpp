#include "host/fit/results/colors.h"

#include <Eigen/Cholesky>

#include "host/fit/results/color_sums.h"

namespace glintkit::detail {
namespace {

using namespace color_sums;

/// Errors in the lobes themselves, which patches share, mix their colours by about this much.
constexpr double lobe_mixing = 0.02;

}  // namespace

FittedColors fit_colors(const FitProblem& problem, const VectorXd& x, const Lut& lut,
                        bool has_sparkle) {
  PerPatch normal = zeros();
  PerPatch target = zeros();
  bool has_color = false;
  for (std::size_t i = 0; i < problem.shots().size(); ++i) {
    const PreparedPhotograph& shot = problem.shots()[i];
    if (shot.photograph.channels != 3) {
      continue;
    }
    has_color = true;
    const Appearance appearance = problem.appearance(x, i);
    const Geometry geometry = problem.geometry(x, i);
    for (const Block& block : shot.blocks) {
      const Vector3d rgb(block.rgb.data());
      if (shows_color(shot, block)) {
        const SurfacePoint<float> point = surface_point(geometry, block.centre.x, block.centre.y);
        const Vector3d shares = shares_of(appearance, point);
        normal[block.patch] += shares * shares.transpose();
        target[block.patch] += shares * rgb.transpose() / to_luminance().dot(rgb);
      }
    }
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
    const Estimate tint = fitted.estimates["sparkle_tint"] =
        fit_tint(problem, x, lut, fitted.colors);
    fitted.colors.sparkle_tint = tint.value;
  }
  return fitted;
}

}  // namespace glintkit::detail
