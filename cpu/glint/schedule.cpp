#include "cpu/glint/schedule.h"

#include "cpu/uv_order.h"

namespace glintkit::detail::cpu {

void run_grid(Device& device, const GlintNormals& normals, const Grid& grid,
              const OutputView& out) {
  // With so few directions there is little to share, and a lane is better spent on a sample.
  if (grid.direction_count() < 3 && grid.look.is_plain()) {
    run_list(device, normals, grid.quantity, grid.as_list(), out);
    return;
  }
  const std::vector<std::uint32_t> order = patch_order(normals.glint.lut.period, grid, 16, 16);
  const GlintTiles tiles{normals.glint, grid, order.data(), out};
  // Threads that write far apart do not wait for each other's page faults.
  run_task(tiles, tiles.count(), ceil_div(tiles.count(), std::int64_t{16} * thread_count()));
}

}  // namespace glintkit::detail::cpu
