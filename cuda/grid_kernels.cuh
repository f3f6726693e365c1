// A grid is a sparse product: out[uv, direction] = sum of weight[uv, cell] * value[cell,
// direction].
#pragma once

#include "backend/grid.h"
#include "cuda/grid_plan.h"
#include "cuda/runtime.cuh"

namespace glintkit::cuda {

/// The tables of a plan, for a slice of the directions.
struct CellValues {
  std::uint32_t* pairs;  // (pair, direction): two halves, each a cell's value times `gain`
  float* scales;         // (direction): from a filtered value to the result
  std::int64_t first_direction;
  int directions;
  int pitch;
  float gain;  // keeps small values clear of half's subnormals

  /// The product reads whole groups of directions, and drops those past the last.
  static constexpr int slack = 256;
};

void launch_cell_values(const GlintModel& glint, const Grid& grid, const LevelTable* tables,
                        int table_count, std::int64_t pair_count, const CellValues& values,
                        cudaStream_t stream);

/// The side of the square of UVs that one warp of the product takes.
inline constexpr int patch_side = 4;

/// `order` lists the UVs so that each run of 16 lies close together.
void launch_product(const GlintModel& glint, const Grid& grid, const UvBounds& bounds,
                    const std::uint32_t* order, const TabulatedFootprint* footprints,
                    int footprint_count, const CellValues& values, const Output& out,
                    cudaStream_t stream);

/// Without tables. Null `footprints` means all of them.
void launch_direct(const GlintModel& glint, const Grid& grid, const int* footprints,
                   std::int64_t footprint_count, const Output& out, cudaStream_t stream);

}  // namespace glintkit::cuda
