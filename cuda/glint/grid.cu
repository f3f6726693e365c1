// Plans a grid and runs its kernels.
#include <bit>

#include "cuda/glint/grid_kernels.cuh"
#include "cuda/glint/schedule.cuh"
#include "cuda/uv_order.cuh"

namespace glintkit::detail::cuda {
namespace {

constexpr std::int64_t table_bytes = 1 << 30;
constexpr std::int64_t least_slice = 32;
constexpr std::int64_t most_slice = 1 << 20;

std::int64_t pitch_for(std::int64_t directions) {
  return directions < least_slice ? std::bit_ceil<std::uint64_t>(round_up(directions, 4))
                                  : round_up(directions, least_slice);
}

void run_tabulated(Device& device, const GlintNormals& normals, const Grid& grid,
                   const UvBounds& bounds, const GridPlan& plan, const OutputView& out) {
  const GlintModel& glint = normals.glint;
  const std::int64_t directions = grid.direction_count();
  const std::int64_t room = std::clamp(table_bytes / 4 / plan.pairs, least_slice, most_slice);
  const std::int64_t slice =
      pitch_for(directions) <= room ? directions : std::bit_floor<std::uint64_t>(room);
  const auto pitch = static_cast<int>(pitch_for(slice));
  const auto tables = device.copy_of(plan.tables);
  const auto footprints = device.copy_of(plan.tabulated);
  Buffer<std::uint32_t> order;
  const auto pairs =
      device.allocate<std::uint32_t>(round_up(plan.pairs, CellValues::pair_multiple) * pitch);
  const auto scales = device.allocate<float>(round_up(pitch, least_slice));
  // A tint may double a value.
  const float gain = largest_half / 2.01F / normals.largest_cell_value;
  for (std::int64_t first = 0; first < directions; first += slice) {
    const auto count = static_cast<int>(lesser(slice, directions - first));
    const CellValues values{
        pairs.data(), scales.data(), first, count, static_cast<int>(pitch_for(count)), gain};
    launch_cell_values(glint, grid, tables.data(), static_cast<int>(plan.tables.size()), plan.pairs,
                       values, device.stream());
    if (first == 0) {  // only now, so that the GPU is busy while the host launches the sort
      order = patch_order(device, glint.lut.period, grid, bounds);
    }
    launch_product(glint, grid, order.data(), footprints.data(),
                   static_cast<int>(plan.tabulated.size()), plan.patch_pairs, values, out,
                   device.stream());
  }
}

void run_untabulated(Device& device, const GlintNormals& normals, const Grid& grid,
                     const OutputView& out) {
  // With few directions there is little to share, and a small grid needs a thread for each sample.
  if (grid.look.is_plain() && (grid.direction_count() < least_shared_directions ||
                               grid.uv_count * grid.samples_per_uv() < (1 << 17))) {
    run_list(device, normals, grid.quantity, grid.as_list(), out);
  } else {
    launch_direct(normals.glint, grid, nullptr, grid.footprint_count, out, device.stream());
  }
}

}  // namespace

void run_grid(Device& device, const GlintNormals& normals, const Grid& grid,
              const OutputView& out) {
  const GlintModel& glint = normals.glint;
  if (!worth_planning(grid.uv_count, grid.footprint_count, grid.direction_count())) {
    run_untabulated(device, normals, grid, out);
    return;
  }
  const UvBounds bounds = find_bounds(device, glint.lut.period, grid);
  std::vector<Footprint<float>> footprints(grid.footprint_count);
  device.download(footprints.data(), grid.footprints, grid.footprint_count);
  const GridPlan plan = plan_grid(glint, bounds, grid.uv_count, footprints, grid.direction_count());
  if (plan.pairs * 4 * lesser(pitch_for(grid.direction_count()), least_slice) > table_bytes) {
    const std::int64_t half = grid.uv_count / 2;
    run_grid(device, normals, grid.part(0, half), out);
    run_grid(device, normals, grid.part(half, grid.uv_count - half), out.from(grid.row(half, 0)));
    return;
  }
  if (plan.tabulated.empty()) {
    run_untabulated(device, normals, grid, out);
    return;
  }
  run_tabulated(device, normals, grid, bounds, plan, out);
  if (!plan.direct.empty()) {
    launch_direct(glint, grid, device.copy_of(plan.direct).data(), std::ssize(plan.direct), out,
                  device.stream());
  }
}

}  // namespace glintkit::detail::cuda
