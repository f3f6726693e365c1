#include <algorithm>

#include <glintkit/flakes.h>
#include <glintkit/material.h>

#include "lobes/flakes/model.h"
#include "tests/cpp/on_each_device.h"

namespace glintkit::detail {
namespace {

class FlakesOnAPlane : public OnEachDevice {
 protected:
  static constexpr std::int64_t side = 256;
  static constexpr float pixel = 0.001F;

  FlakesOnAPlane() {
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        uv_.push_back({static_cast<float>(x - 99) * pixel, static_cast<float>(y) * pixel});
      }
    }
  }

  GlintArrays arrays() const {
    return {{&uv_[0].x, {side * side, 2}}, {footprint_, {2, 2}}, {up_, {3}}, {up_, {3}}};
  }

  std::vector<Vec2<float>> uv_;
  float footprint_[4] = {pixel, 0, 0, pixel};
  float up_[3] = {0, 0, 1};
};

TEST_P(FlakesOnAPlane, TheMeanIsTheSmoothLobesAndMoreFlakesVaryLess) {
  const double peak = 1 / (pi * 0.2 * 0.4);
  double last_variance = INFINITY;
  for (const double density : {1e8, 1e9, 1e10}) {
    const Flakes flakes({.alpha_x = 0.2, .alpha_y = 0.4, .density = density});
    const GridSummary summary = flakes.summarize(Quantity::ndf, arrays(), {}, device());
    EXPECT_NEAR(summary.mean[0] / peak, 1, 0.04);
    EXPECT_LT(summary.variance[0], last_variance / 4);
    last_variance = summary.variance[0];
  }
}

TEST_P(FlakesOnAPlane, ListsGridsAndTheScalarModelAgree) {
  for (const double diameter : {0.0, 0.004}) {
    const FlakesParameters given{.density = 2e6, .tail = 0.5, .diameter = diameter};
    FlakesParameters under_a_lamp = given;
    under_a_lamp.light_radius_deg = 3;
    const Flakes flakes(under_a_lamp);
    const std::vector<float> list = flakes.list(Quantity::brdf, arrays()).to_vector(device());
    const std::vector<float> grid = flakes.grid(Quantity::brdf, arrays()).to_vector(device());
    const FlakesModel model = model_on_gpu(Flakes(given));
    for (std::size_t i = 0; i < uv_.size(); i += 7) {
      const auto value =
          flakes_value<float>(model, Quantity::brdf, uv_[i], {{pixel, 0}, {0, pixel}},
                              directions<float>({0, 0, 1}, {0, 0, 1}), 3);
      ASSERT_NEAR(list[i], value, 1e-3 * (value + 1));
      ASSERT_NEAR(grid[i], value, 1e-3 * (value + 1));
    }
    EXPECT_GT(std::ranges::max(list), 5);
  }
}

TEST_P(FlakesOnAPlane, APaintGivesThemItsFlakeColour) {
  const Flakes flakes({.density = 1e8});
  const Rgb color{1, 0.5, 0.25};
  const Material paint({.workflow = Workflow::paint,
                        .base_color = {0, 0, 0},
                        .flake_color = color,
                        .glint = flakes});
  const auto [uv, footprint, light, view] = arrays();
  const std::vector<float> bare = flakes.list(Quantity::brdf, arrays()).to_vector(device());
  const std::vector<float> rgb =
      paint
          .list(Reflection::brdf,
                {{"uv", uv}, {"footprint", footprint}, {"light", light}, {"view", view}})
          .to_vector(device());
  ASSERT_EQ(rgb.size(), 3 * bare.size());
  for (std::size_t i = 0; i < rgb.size(); ++i) {
    ASSERT_NEAR(rgb[i], bare[i / 3] * color[i % 3], 1e-3 * (bare[i / 3] + 1));
  }
}

TEST(FlakeSizes, HaveAMeanOfOneAndTheSpreadAskedFor) {
  constexpr int count = 1'000'000;
  for (const double spread : {0.3, 1.0, 1.001, 2.0, 5.0}) {
    const SizeLaw law = model_on_gpu(Flakes({.size_spread = spread})).population.sizes;
    double mean = 0, mean_square = 0;
    for (int i = 0; i < count; ++i) {
      const float rank = (static_cast<float>(i) + 0.5F) / count;
      const double size = law.size(mix(SizeLaw::least_rank, 1.0F, rank));
      mean += size / count;
      mean_square += size * size / count;
    }
    EXPECT_NEAR(mean, 1, 2e-3) << spread;
    EXPECT_NEAR(std::sqrt(mean_square - mean * mean), spread, 0.01 * spread);
  }
}

TEST(FlakesParameters, OneOutOfRangeIsAnError) {
  EXPECT_THROW(Flakes({.density = 0}), std::invalid_argument);
  EXPECT_THROW(Flakes({.tail = 3}), std::invalid_argument);
  EXPECT_THROW(Flakes({.glint_angle_deg = NAN}), std::invalid_argument);
  EXPECT_THROW(Flakes({.shape = 3}), std::invalid_argument);
}

GLINTKIT_ON_EACH_DEVICE(FlakesOnAPlane);

}  // namespace
}  // namespace glintkit::detail
