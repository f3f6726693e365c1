#include "cpu/flakes/schedule.h"

#include "cpu/uv_order.h"

namespace glintkit::detail::cpu {

void run_grid(Device& device, const FlakesNormals& flakes, const Grid& grid,
              const OutputView& out) {
  // With so few directions a lane is better spent on a sample.
  if (grid.look.is_plain() && (grid.direction_count() < 4 || grid.uv_count < 4)) {
    run_list(device, flakes, grid.quantity, grid.as_list(), out);
    return;
  }
  const std::vector<std::uint32_t> order = patch_order(sorting_period, grid, patch_side, 1);
  const FlakeTasks tasks{flakes, grid, order.data(), out};
  // Threads that write far apart do not wait for each other's page faults.
  run_task(tasks, tasks.count,
           lesser(ceil_div(tasks.count, std::int64_t{16} * thread_count()), 1024));
}

}  // namespace glintkit::detail::cpu
