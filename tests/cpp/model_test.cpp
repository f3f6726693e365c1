#include <gtest/gtest.h>

#include <random>
#include <set>

#include "lobes/glint/cell.h"
#include "lobes/glint/glint.h"
#include "lobes/glint/lut/tables.h"

namespace glintkit::detail {
namespace {

TEST(Half, EveryFiniteValueRoundTripsAndTiesGoToEven) {
  for (std::uint32_t bits = 0; bits < 0x7BFFU; ++bits) {
    const float value = from_half(bits);
    ASSERT_EQ(to_half(value), bits);
    ASSERT_EQ(to_half((value + from_half(bits + 1)) / 2), bits + bits % 2);
  }
  EXPECT_EQ(from_half(1U), 0x1p-24F);
  EXPECT_EQ(from_half(0x3C00U), 1);
  EXPECT_EQ(from_half(to_half(1e9F)), largest_half);
}

TEST(NormalQuantile, InvertsTheErrorFunction) {
  for (int step = -400; step <= 400; ++step) {
    const double z = step / 100.0;
    EXPECT_NEAR(normal_quantile(std::erf(z / std::sqrt(2.0))), z, abs(z) < 2.5 ? 2e-5 : 1e-3);
  }
  EXPECT_GT(normal_quantile(1.0F), 4);
  EXPECT_LT(normal_quantile(1.0F), 7);
}

TEST(Permute, IsAPermutation) {
  for (const int count : {1, 2, 7, 192, 256}) {
    std::set<float> places;
    for (int i = 0; i < count; ++i) {
      places.insert(permute(static_cast<float>(i), count, 12345));
    }
    EXPECT_EQ(std::ssize(places), count);
    EXPECT_EQ(*places.begin(), 0);
    EXPECT_EQ(*places.rbegin(), count - 1);
  }
}

TEST(CellWalk, VisitsEveryCellUnderTheEllipseOnce) {
  const GlintModel glint = model_on(Glint({.max_anisotropy = 64}));
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::normal_distribution<double> normal(0, 1e-3);
  for (int trial = 0; trial < 300; ++trial) {
    const auto vector = [&](double scale) {
      return Vec2<double>{normal(random), normal(random)} * scale;
    };
    const auto footprint =
        place_in_pyramid(glint, Footprint<double>{vector(1), vector(1.0 / (1 + trial))});
    const Ellipse<double> ellipse = filter_ellipse(glint, footprint, footprint.level);
    const CellPosition<double> centre = cell_position(glint, vector(1e3), footprint.level);
    const Lattice<double> lattice{0, 1, 1000};
    std::map<std::uint32_t, double> visited;
    for (CellWalk<double> walk(ellipse, centre, lattice); walk.next();) {
      visited[walk.index()] += walk.weight();
    }
    for (int t = -130; t <= 130; ++t) {
      for (int s = -130; s <= 130; ++s) {
        const auto found = visited.find(lattice.at(centre.s + s, centre.t + t));
        ASSERT_NEAR(found == visited.end() ? 0 : found->second,
                    ellipse.weight(s - centre.offset.x, t - centre.offset.y), 1e-4);
      }
    }
  }
}

TEST(Cell, ExtremeHashesAndSlopesStayInTheirRow) {
  EXPECT_EQ(pick(0U, 192U), 0U);
  EXPECT_EQ(pick(0xFFFFFFFFU, 192U), 191U);
  const std::vector<float> values{1, 2, 3, 4, 100, 200, 300, 400};
  const Lut lut = make_lut({1, 2, 4}, values);
  const LutView view = LutTables::of(lut).view();
  EXPECT_EQ(view.read(4U, 0.0F, true).value(), 100);
  EXPECT_FLOAT_EQ(view.read(0U, 1.0F, true).value(), 1.5F);
  EXPECT_EQ(view.read(0U, view.reach, true).value(), 4);
  EXPECT_EQ(view.read(4U, 1e9F, true).value(), 400);
}

}  // namespace
}  // namespace glintkit::detail
