// Fills the tables: each cell's state is found once, and its value once for each direction.
#include <bit>

#include "cuda/glint/grid_kernels.cuh"

namespace glintkit::detail::cuda {
namespace {

constexpr int block_pairs = CellValues::pair_multiple;
constexpr int block_threads = 2 * block_pairs;
constexpr int run_pairs = 4;  // whose look-ups are in flight together

struct alignas(16) CellPair {
  Cell<float> cells[2];
};

/// Threads along x take directions, and along y take pairs.
template <bool Tinted>
__global__ void __launch_bounds__(block_threads, 4)
    cell_values_kernel(const __grid_constant__ GlintModel glint, const __grid_constant__ Grid grid,
                       const LevelTable* tables, int table_count, const CellValues values) {
  __shared__ CellPair states[block_pairs];
  __shared__ float tints[Tinted ? block_threads : 1];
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
    const CellLevel cells(glint, table.level);
    const std::uint32_t seed = cells.lattice().at(s, t);
    states[thread / 2].cells[thread % 2] = cells[seed];
    if constexpr (Tinted) {
      tints[thread] = TintedCells{grid.look.tint}.factor(glint, table.level, seed);
    }
  }
  __syncthreads();

  const int direction = blockIdx.y * blockDim.x + threadIdx.x;
  if (direction >= values.pitch) {
    return;
  }
  const Slope<float> slope =
      glint_slope(glint, grid.quantity, grid.directions_at(values.first_direction + direction));
  if (blockIdx.x == 0 && threadIdx.y == 0) {
    values.scales[direction] = slope.scale / (values.gain * weight_gain);
  }
  std::uint32_t* target =
      values.pairs + (first_pair * values.pitch + direction / warp_size * warp_size);
  for (int first = threadIdx.y * run_pairs; first < block_pairs; first += blockDim.y * run_pairs) {
    std::uint32_t* run = target + first * values.pitch;
    std::uint32_t results[run_pairs];
#pragma unroll
    for (int k = 0; k < run_pairs; ++k) {
      const CellPair state = states[first + k];
      const auto value = [&](int n) {
        const float gain = Tinted ? values.gain * tints[2 * (first + k) + n] : values.gain;
        return cell_value(glint.lut, state.cells[n], slope) * gain;
      };
      results[k] = half_pair(value(0), value(1));
    }
#pragma unroll
    for (int k = 0; k < run_pairs; ++k) {
      run[values.place(k) ^ (direction % warp_size)] = results[k];
    }
  }
}

}  // namespace

void launch_cell_values(const GlintModel& glint, const Grid& grid, const LevelTable* tables,
                        int table_count, std::int64_t pair_count, const CellValues& values,
                        cudaStream_t stream) {
  const unsigned across = std::bit_ceil(static_cast<unsigned>(lesser(values.pitch, block_threads)));
  launch(grid.look.is_tinted() ? cell_values_kernel<true> : cell_values_kernel<false>,
         {blocks_for(pair_count, block_pairs), blocks_for(values.pitch, across)},
         {across, block_threads / across}, stream, glint, grid, tables, table_count, values);
}

}  // namespace glintkit::detail::cuda
