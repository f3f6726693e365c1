#include "cpu/glint/schedule.h"

#include "backend/arrays/uv_bounds.h"

namespace glintkit::detail::cpu {

namespace {

/// UV indices, ordered so that each run of 16 x 16 is a compact patch.
std::vector<std::uint32_t> patch_order(const GlintModel& glint, const Grid& grid) {
  std::vector uvs(grid.uv, grid.uv + grid.uv_count);
  UvBounds bounds;
  for (Vec2<float>& uv : uvs) {
    uv = periodic_uv(glint, uv);
    bounds = bounds + UvBounds::of(uv);
  }
  const StripOrder strips(bounds, grid.uv_count, 16, 16);
  std::vector<std::uint32_t> starts(strips.key_count() + 1);
  for (const Vec2<float>& uv : uvs) {
    ++starts[strips.key(uv) + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> order(uvs.size());
  for (std::uint32_t i = 0; i < uvs.size(); ++i) {
    order[starts[strips.key(uvs[i])]++] = i;
  }
  return order;
}

}  // namespace

void run_grid(Device& device, const GlintNormals& normals, const Grid& grid,
              const OutputView& out) {
  // With so few directions there is little to share, and a lane is better spent on a sample.
  if (grid.direction_count() < 3 && grid.look.is_plain()) {
    run_list(device, normals, grid.quantity, grid.as_list(), out);
    return;
  }
  const std::vector<std::uint32_t> order = patch_order(normals.glint, grid);
  const GlintTiles tiles{normals.glint, grid, order.data(), out};
  // Threads that write far apart do not wait for each other's page faults.
  run_task(tiles, tiles.count(), ceil_div(tiles.count(), std::int64_t{16} * thread_count()));
}

}  // namespace glintkit::detail::cpu
