#include "cuda/glint/grid_plan.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace glintkit::detail::cuda {
namespace {

constexpr int level_count = static_cast<int>(last_glint_level) + 3;
constexpr double impossible = std::numeric_limits<double>::infinity();

// Costs, in instructions of one thread.
constexpr double cell_state_cost = 80;
constexpr double cell_value_cost = 32;
constexpr double list_cost_per_cell = 170;
constexpr double direct_waiting = 1.5;  // the direct kernel has few warps to hide its look-ups
constexpr double sort_cost_per_uv = 1500;
constexpr double table_launches_cost = 1.5e9;
constexpr double product_cost_per_row = 3500;  // for each 128 directions
constexpr double product_cost_per_cell = 500;  // likewise, and for each footprint that reads it

struct LevelBox {
  Vec2<float> reach{0, 0};  // of the widest ellipse on the level
  double first_s = 0, first_t = 0, pairs_per_row = 0, rows = 0;

  void enclose(const UvBounds& bounds, double scale) {
    first_s = floor(bounds.low.x * scale - reach.x) - 1;
    first_t = floor(bounds.low.y * scale - reach.y) - 1;
    pairs_per_row = floor((bounds.high.x * scale + reach.x - first_s) / 2) + 2;
    rows = floor(bounds.high.y * scale + reach.y - first_t) + 5;  // a step may run 3 rows over
  }

  double pairs() const { return pairs_per_row * rows; }
  double cells() const {
    const bool addressable = max(abs(first_s), abs(first_t)) < 0x1p29 && pairs_per_row > 0 &&
                             rows > 0 && pairs() < 0x1p27;
    return addressable ? 2 * pairs() : impossible;
  }
};

using Boxes = std::array<LevelBox, level_count>;
using Placed = PyramidFootprint<float>;

int steps_of(const Placed& footprint) { return footprint.blend > 0 ? 2 : 1; }

Boxes boxes_from(int threshold, const GlintModel& glint, const UvBounds& bounds,
                 std::span<const Placed> footprints) {
  Boxes boxes;
  for (const Placed& footprint : footprints) {
    const auto finer = static_cast<int>(footprint.level);
    for (int m = finer; finer >= threshold && m < finer + steps_of(footprint); ++m) {
      const Vec2<float> reach = filter_ellipse(glint, footprint, static_cast<float>(m)).reach;
      boxes[m].reach = {max(boxes[m].reach.x, reach.x), max(boxes[m].reach.y, reach.y)};
    }
  }
  for (int m = 0; m < level_count; ++m) {
    if (boxes[m].reach.x > 0) {
      boxes[m].enclose(bounds, cells_per_uv(glint, static_cast<float>(m)));
    }
  }
  return boxes;
}

double cost_from(int threshold, const GlintModel& glint, const Boxes& boxes, double uvs,
                 std::span<const Placed> footprints, std::int64_t directions) {
  const double shared_states = static_cast<double>(ceil_div(directions, 8)) * cell_state_cost +
                               static_cast<double>(directions) * cell_value_cost;
  const double direct_per_cell = directions < least_shared_directions
                                     ? static_cast<double>(directions) * list_cost_per_cell
                                     : direct_waiting * shared_states;
  const auto slices = static_cast<double>(ceil_div(directions, 128));
  double cost = threshold < level_count ? table_launches_cost + uvs * sort_cost_per_uv : 0;
  for (const LevelBox& box : boxes) {
    const double per_cell = cell_state_cost + static_cast<double>(directions) * cell_value_cost;
    cost += box.reach.x > 0 ? box.cells() * per_cell : 0;
  }
  for (const Placed& footprint : footprints) {
    const auto finer = static_cast<int>(footprint.level);
    const double own_cells = uvs * expected_cells(glint, footprint);
    if (finer < threshold) {
      cost += own_cells * direct_per_cell;
    } else {
      const double read = 1.25 * boxes[finer].cells() + own_cells / 16;
      cost += slices * (uvs * product_cost_per_row + read * product_cost_per_cell);
    }
  }
  return cost;
}

/// About how many pairs of cells lie under the filters of one patch of UVs.
double patch_pairs(const TabulatedFootprint& footprint, const GlintModel& glint, double spacing) {
  double cells = 0;
  for (const auto& [ellipse, share, table, prefetches] : footprint.steps) {
    const double side = (patch_side - 1) * spacing * cells_per_uv(glint, table.level) + 1;
    const double swept =
        ellipse.area() + 2 * side * (ellipse.reach.x + ellipse.reach.y) + side * side;
    cells += share > 0 ? swept : 0;
  }
  return cells / 2;
}

}  // namespace

bool worth_planning(std::int64_t uvs, std::int64_t footprints, std::int64_t directions) {
  return uvs >= 8 && directions > 1 && footprints <= 4096 &&
         uvs * directions >= std::max<std::int64_t>((1 << 22) / footprints, 1 << 15);
}

GridPlan plan_grid(const GlintModel& glint, const UvBounds& bounds, std::int64_t uvs,
                   std::span<const Footprint<float>> footprints, std::int64_t directions) {
  std::vector<Placed> placed;
  std::array<bool, level_count + 1> candidate{};
  candidate.back() = true;
  for (const Footprint<float>& footprint : footprints) {
    placed.push_back(place_in_pyramid(glint, footprint));
    candidate[static_cast<int>(placed.back().level)] = true;
  }
  int threshold = level_count;
  double least = impossible;
  for (int m = level_count; m >= 0; --m) {
    const double cost = !candidate[m] ? impossible
                                      : cost_from(m, glint, boxes_from(m, glint, bounds, placed),
                                                  static_cast<double>(uvs), placed, directions);
    threshold = cost < least ? m : threshold;
    least = min(cost, least);
  }

  GridPlan plan;
  const double spacing = bounds.spacing(uvs);
  std::array<LevelTable, level_count> tables{};
  const Boxes boxes = boxes_from(threshold, glint, bounds, placed);
  for (int m = 0; m < level_count; ++m) {
    if (const LevelBox& box = boxes[m]; box.reach.x > 0) {
      tables[m] = plan.tables.emplace_back(LevelTable{
          static_cast<float>(m), static_cast<int>(box.first_s), static_cast<int>(box.first_t),
          static_cast<int>(box.pairs_per_row), static_cast<std::uint32_t>(plan.pairs)});
      plan.pairs += static_cast<std::int64_t>(box.pairs());
    }
  }
  std::array<bool, level_count> prefetched{};
  for (int index = 0; const Placed& footprint : placed) {
    const auto finer = static_cast<int>(footprint.level);
    const auto step = [&](int k) -> TabulatedFootprint::Step {
      const int m = finer + k;
      const Ellipse<float> ellipse = filter_ellipse(glint, footprint, static_cast<float>(m));
      const float share = footprint.share(glint, k);
      const bool is_tallest = share > 0 && ellipse.reach.y >= 0.999F * boxes[m].reach.y;
      return {ellipse, share, tables[m], is_tallest && !std::exchange(prefetched[m], true)};
    };
    if (finer < threshold) {
      plan.direct.push_back(index++);
    } else {
      plan.tabulated.push_back({{step(0), step(1)}, footprint.taint, index++});
      plan.patch_pairs = max(plan.patch_pairs, patch_pairs(plan.tabulated.back(), glint, spacing));
    }
  }
  return plan;
}

}  // namespace glintkit::detail::cuda
