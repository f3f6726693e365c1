#include "cuda/glint/grid_plan.h"

#include <gtest/gtest.h>

#include "lobes/glint/glint.h"

namespace glintkit::detail::cuda {
namespace {

GridPlan plan_for(const UvBounds& bounds) {
  const Footprint<float> footprints[] = {{{1e-5F, 0}, {0, 1e-5F}}, {{4e-3F, 2e-3F}, {0, 1e-3F}}};
  return plan_grid(model_on(Glint({})), bounds, 1 << 20, footprints, 256);
}

TEST(GridPlan, TabulatesOnlyTheFootprintsThatShareCells) {
  const GridPlan plan = plan_for({{0, 0}, {1, 1}});
  EXPECT_EQ(plan.direct, std::vector{0});
  ASSERT_EQ(plan.tabulated.size(), 1U);
  EXPECT_EQ(plan.tabulated[0].index, 1);
  EXPECT_TRUE(plan_for({{-6e4F, -6e4F}, {6e4F, 6e4F}}).tabulated.empty());
}

TEST(GridPlan, ATableHoldsEveryCellThatACornerReaches) {
  const GlintModel glint = model_on(Glint({}));
  const UvBounds bounds{{-0.37F, 5.1F}, {0.4F, 5.9F}};
  const GridPlan plan = plan_for(bounds);
  ASSERT_FALSE(plan.tabulated.empty());
  for (const auto& [ellipse, share, table, prefetches] : plan.tabulated.back().steps) {
    const float scale = cells_per_uv(glint, table.level);
    EXPECT_LE(table.first_s, bounds.low.x * scale - ellipse.reach.x - 0.5F);
    EXPECT_LE(table.first_t, bounds.low.y * scale - ellipse.reach.y - 0.5F);
    EXPECT_GT(table.first_s + 2 * table.pairs_per_row, bounds.high.x * scale + ellipse.reach.x);
    const double rows =
        bounds.high.y * scale + ellipse.reach.y + 3 - static_cast<float>(table.first_t);
    EXPECT_GT(plan.pairs, table.first_pair + rows * table.pairs_per_row);
  }
}

}  // namespace
}  // namespace glintkit::detail::cuda
