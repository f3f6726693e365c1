#include <algorithm>
#include <random>

#include <glintkit/smooth_lobe.h>
#include "lobes/glint/filter.h"
#include "lobes/glint/glint.h"
#include "tests/cpp/on_each_device.h"

namespace glintkit::detail {
namespace {

class Evaluating : public OnEachDevice {
 protected:
  static constexpr std::int64_t side = 70, lights = 18, views = 15, footprints = 4;

  Evaluating() {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    std::uniform_real_distribution<float> tilt(-0.5F, 0.5F);
    for (int i = 0; i < lights + views; ++i) {
      directions_.push_back({tilt(random), tilt(random), 1});
    }
    for (int i = 0; i < side * side; ++i) {
      const std::int64_t row = i / side;
      uv_.push_back({static_cast<float>(i % side) / 100, static_cast<float>(row) / 100});
    }
  }

  template <class Item>
  static ArrayView view(const Item* items, Shape shape) {
    return {reinterpret_cast<const float*>(items), std::move(shape)};
  }

  static Vec2<double> wide(const Vec2<float>& v) { return {v.x, v.y}; }
  static Vec3<double> wide(const Vec3<float>& v) { return {v.x, v.y, v.z}; }

  /// Compares every 97th value with the model in double precision.
  void expect_parity(const Glint& glint, const std::vector<float>& values) const {
    ASSERT_EQ(std::ssize(values), side * side * footprints * lights * views);
    const GlintModel model = model_on(glint);
    std::vector<double> errors;
    for (std::int64_t i = 0; i < std::ssize(values); i += 97) {
      const Footprint<float>& footprint = footprints_[i / views / lights % footprints];
      const double exact = glint_value<double>(
          model, Quantity::brdf, wide(uv_[i / views / lights / footprints]),
          {wide(footprint.dx), wide(footprint.dy)},
          directions(wide(directions_[i / views % lights]), wide(directions_[lights + i % views])));
      errors.push_back(abs(values[i] - exact) / (exact + 0.01 * model.alpha.peak));
    }
    std::ranges::sort(errors);
    EXPECT_LT(errors[errors.size() / 2], 1e-3);
    EXPECT_LT(errors[errors.size() * 999 / 1000], 0.02);
  }

  std::vector<Vec3<float>> directions_;
  std::vector<Vec2<float>> uv_;
  std::vector<Footprint<float>> footprints_{{{0.012F, 0}, {0, 0.012F}},
                                            {{0.06F, 0.03F}, {-0.01F, 0.02F}},
                                            {{1e-4F, 0}, {0, 2e-4F}},
                                            {{0, 0}, {0, 0}}};
};

TEST_P(Evaluating, AGridMatchesDoublePrecision) {
  const Glint glint({.alpha_x = 0.3, .alpha_y = 0.2, .log_density = 14, .relative_area = 0.7});
  const Evaluation grid =
      glint.grid(Quantity::brdf,
                 {view(uv_.data(), {side, side, 2}), view(footprints_.data(), {footprints, 2, 2}),
                  view(directions_.data(), {lights, 3}), view(&directions_[lights], {views, 3})});
  EXPECT_EQ(grid.shape(), (Shape{side, side, footprints, lights, views}));
  expect_parity(glint, grid.to_vector(device()));
}

TEST_P(Evaluating, ABroadcastListMatchesDoublePrecision) {
  const Glint glint({.alpha_x = 0.3, .log_density = 18});
  const Evaluation list =
      glint.list(Quantity::brdf, {view(uv_.data(), {side * side, 1, 1, 1, 2}),
                                  view(footprints_.data(), {footprints, 1, 1, 2, 2}),
                                  view(directions_.data(), {lights, 1, 3}),
                                  view(&directions_[lights], {views, 3})});
  expect_parity(glint, list.to_vector(device()));
}

TEST_P(Evaluating, SmoothLobesAreReciprocal) {
  const ArrayView all = view(directions_.data(), {lights + views, 3});
  for (const Distribution distribution : {Distribution::ggx, Distribution::beckmann}) {
    const std::vector<float> values = SmoothLobe(distribution, 0.2, 0.5, {0.04})
                                          .grid(Quantity::brdf, all, all)
                                          .to_vector(device());
    const std::int64_t n = lights + views;
    for (std::int64_t i = 0; i < n * n; ++i) {
      ASSERT_GT(values[i], 0);
      ASSERT_NEAR(values[i], values[i % n * n + i / n], 1e-5 * values[i]);
    }
  }
}

GLINTKIT_ON_EACH_DEVICE(Evaluating);

}  // namespace
}  // namespace glintkit::detail
