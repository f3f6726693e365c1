// Fills the tables: each cell's state is found once, and its value once for each direction.
#include <bit>

#include "cuda/grid_kernels.cuh"
#include "model/cell_walk.h"

namespace glintkit::cuda {
namespace {

constexpr int block_threads = 256;
constexpr int block_pairs = block_threads / 2;

struct alignas(16) CellPair {
  Cell<float> cells[2];
};

/// Threads along x take directions, and along y take pairs.
__global__ void __launch_bounds__(block_threads)
    cell_values_kernel(const __grid_constant__ GlintModel glint, const __grid_constant__ Grid grid,
                       const LevelTable* tables, int table_count, std::uint32_t pair_count,
                       const CellValues values) {
  __shared__ CellPair states[block_pairs];
  const std::uint32_t first_pair = blockIdx.x * block_pairs;
  {
    const int thread = threadIdx.y * blockDim.x + threadIdx.x;
    const std::uint32_t pair = first_pair + thread / 2;
    int found = 0;
    while (found + 1 < table_count && pair >= tables[found + 1].first_pair) {
      ++found;
    }
    const LevelTable table = tables[found];
    const std::uint32_t own = pair - table.first_pair;
    const std::uint32_t s = table.first_s + own % table.pairs_per_row * 2 + thread % 2;
    const std::uint32_t t = table.first_t + own / table.pairs_per_row;
    states[thread / 2].cells[thread % 2] = cell_state(glint, s + t * cell_row_stride, table.level);
  }
  __syncthreads();

  const int direction = blockIdx.y * blockDim.x + threadIdx.x;
  if (direction >= values.pitch) {
    return;
  }
  const Slope<float> slope = grid.slope(glint, values.first_direction + direction);
  if (blockIdx.x == 0 && threadIdx.y == 0) {
    values.scales[direction] = slope.scale / values.gain;
  }
  std::uint32_t* target = values.pairs + std::int64_t{first_pair} * values.pitch + direction;
  const int pairs = ::min(pair_count - first_pair, unsigned{block_pairs});
#pragma unroll 4
  for (int pair = threadIdx.y; pair < pairs; pair += blockDim.y) {
    const CellPair state = states[pair];
    target[pair * values.pitch] = same_bits<std::uint32_t>(
        __floats2half2_rn(cell_value(glint.lut, state.cells[0], slope) * values.gain,
                          cell_value(glint.lut, state.cells[1], slope) * values.gain));
  }
}

}  // namespace

void launch_cell_values(const GlintModel& glint, const Grid& grid, const LevelTable* tables,
                        int table_count, std::int64_t pair_count, const CellValues& values,
                        cudaStream_t stream) {
  const unsigned across = std::bit_ceil(static_cast<unsigned>(lesser(values.pitch, block_threads)));
  launch(cell_values_kernel,
         {blocks_for(pair_count, block_pairs), blocks_for(values.pitch, across)},
         {across, block_threads / across}, stream, glint, grid, tables, table_count,
         static_cast<std::uint32_t>(pair_count), values);
}

}  // namespace glintkit::cuda
