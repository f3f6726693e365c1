// Decides which footprints of a grid take their cell values from tables.
//
// A table holds, for one pyramid level, the value of every cell around the UVs in every direction.
// It pays where UVs share cells. Finer levels have more cells, so the plan is one threshold: the
// footprints on that level and coarser ones use tables, and the rest are evaluated directly.
#pragma once

#include <span>
#include <vector>

#include "backend/arrays/uv_bounds.h"
#include "lobes/glint/pyramid.h"

namespace glintkit::detail::cuda {

/// With fewer, a grid without tables is evaluated as a list.
inline constexpr int least_shared_directions = 3;

/// Cells are stored in pairs along s, which is how tensor cores take them.
struct LevelTable {
  float level;
  int first_s, first_t;
  int pairs_per_row;
  std::uint32_t first_pair;
};

struct TabulatedFootprint {
  struct Step {
    Ellipse<float> ellipse;
    float share;
    LevelTable table;
    bool prefetches;  // one footprint does for each table: that with the tallest ellipse
  };
  Step steps[2];
  float taint;
  int index;
};

struct GridPlan {
  std::vector<LevelTable> tables;
  std::int64_t pairs = 0;  // in all tables
  double patch_pairs = 0;  // about the most that one patch reads
  std::vector<TabulatedFootprint> tabulated;
  std::vector<int> direct;
};

/// False where tables cannot repay the time that planning takes.
bool worth_planning(std::int64_t uvs, std::int64_t footprints, std::int64_t directions);

GridPlan plan_grid(const GlintModel& glint, const UvBounds& bounds, std::int64_t uvs,
                   std::span<const Footprint<float>> footprints, std::int64_t directions);

}  // namespace glintkit::detail::cuda
