// How the CPU shares out a glint grid.
#pragma once

#include "cpu/lobe_kernels.h"
#include "lobes/glint/distribution.h"

namespace glintkit::detail::cpu {

/// A box of a grid: UVs that lie close together, some footprints and some directions.
struct GridTile {
  const std::uint32_t* uv_indices;
  int uv_count;
  std::int64_t first_footprint;
  int footprint_count;
  std::int64_t first_direction, direction_count;
};

struct GlintTiles {
  static constexpr std::int64_t uvs = 256, footprints = 8, directions = 1024;

  const GlintModel& glint;
  const Grid& grid;
  const std::uint32_t* uv_order;
  OutputView out;
  std::int64_t footprint_tiles = ceil_div(grid.footprint_count, footprints);
  std::int64_t direction_tiles = ceil_div(grid.direction_count(), directions);

  std::int64_t count() const {
    return ceil_div(grid.uv_count, uvs) * footprint_tiles * direction_tiles;
  }

  GLINTKIT_INLINE GridTile tile(std::int64_t index) const {
    const std::int64_t direction = index % direction_tiles * directions;
    const std::int64_t footprint = index / direction_tiles % footprint_tiles * footprints;
    const std::int64_t uv = index / direction_tiles / footprint_tiles * uvs;
    return {uv_order + uv, static_cast<int>(lesser(uvs, grid.uv_count - uv)),
            footprint,     static_cast<int>(lesser(footprints, grid.footprint_count - footprint)),
            direction,     lesser(directions, grid.direction_count() - direction)};
  }
};

void run_grid(Device& device, const GlintNormals& normals, const Grid& grid, const OutputView& out);

}  // namespace glintkit::detail::cpu
