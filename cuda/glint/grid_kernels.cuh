// A grid is a sparse product: out[uv, direction] = sum of weight[uv, cell] * value[cell,
// direction].
#pragma once

#include "backend/arrays/grid.h"
#include "cuda/glint/grid_plan.h"
#include "cuda/runtime.cuh"
#include "lobes/glint/tinted_cells.h"

namespace glintkit::detail::cuda {

inline constexpr float weight_gain = 1024;  // keeps small weights clear of half's subnormals

/// The tables of a plan, for a slice of the directions.
struct CellValues {
  std::uint32_t* pairs;  // (pair, direction): two halves, each a cell's value times `gain`
  float* scales;         // (direction): from a filtered value to the result
  std::int64_t first_direction;
  int directions;
  int pitch;   // a power of two below 32, or a multiple of 32
  float gain;  // keeps small values clear of half's subnormals

  /// There is room for the pairs rounded up to this.
  static constexpr int pair_multiple = 128;

  /// The word of a pair's direction 0; XOR gives those of the next 31. Neighbouring pairs are
  /// staggered, so that the lanes that read them together use different cache banks.
  __device__ std::uint32_t place(std::uint32_t pair) const {
    return pair * pitch + (pair % 4 * 4 & (pitch - 1));
  }
};

void launch_cell_values(const GlintModel& glint, const Grid& grid, const LevelTable* tables,
                        int table_count, std::int64_t pair_count, const CellValues& values,
                        cudaStream_t stream);

/// `order` lists the UVs so that each run of 16 lies close together.
void launch_product(const GlintModel& glint, const Grid& grid, const std::uint32_t* order,
                    const TabulatedFootprint* footprints, int footprint_count, double patch_pairs,
                    const CellValues& values, const OutputView& out, cudaStream_t stream);

/// Without tables. Null `footprints` means all of them.
void launch_direct(const GlintModel& glint, const Grid& grid, const int* footprints,
                   std::int64_t footprint_count, const OutputView& out, cudaStream_t stream);

}  // namespace glintkit::detail::cuda
