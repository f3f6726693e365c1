#include "cpu/device.h"

#include "backend/uv_bounds.h"

namespace glintkit::cpu {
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

void glint_list(const Kernels& kernels, const GlintModel& glint, Quantity quantity,
                const SampleList& list, const Output& out) {
  parallel_for(list.count, list.count < 65536 ? 1024 : 4096,
               [&](std::int64_t first, std::int64_t count) {
                 kernels.glint_list(glint, quantity, list.part(first, count), out.from(first));
               });
}

void Device::for_each_pixel(const PixelJob& job, int width, int height) const {
  parallel_for(height, ceil_div(8192, width), [&](std::int64_t first, std::int64_t rows) {
    kernels_->pixels(job, width, static_cast<int>(first), static_cast<int>(first + rows));
  });
}

void Device::histogram(const std::uint16_t* keys, std::int64_t count, std::uint32_t* counters,
                       int bins) {
  std::fill_n(counters, bins, 0);
  std::mutex mutex;
  const std::int64_t grain = std::max<std::int64_t>(ceil_div(count, thread_count()), 1 << 17);
  parallel_for(count, grain, [&](std::int64_t first, std::int64_t size) {
    std::vector<std::uint32_t> own(bins + 1);
    for (const std::uint16_t key : std::span(keys + first, size)) {
      ++own[key];
    }
    const std::scoped_lock lock(mutex);
    std::transform(counters, counters + bins, own.begin(), counters, std::plus<>());
  });
}

void Device::grid(const GlintModel& glint, const LutTable& /*lut*/, const Grid& grid,
                  const Output& out) const {
  // With so few directions there is little to share, and a lane is better spent on a sample.
  if (grid.direction_count() < 3 && grid.look.is_plain()) {
    glint_list(*kernels_, glint, grid.quantity, grid.as_list(), out);
    return;
  }
  constexpr std::int64_t tile_uvs = 256;
  constexpr std::int64_t tile_footprints = 8;
  constexpr std::int64_t tile_directions = 1024;
  const std::vector<std::uint32_t> order = patch_order(glint, grid);
  const std::int64_t footprint_tiles = ceil_div(grid.footprint_count, tile_footprints);
  const std::int64_t direction_tiles = ceil_div(grid.direction_count(), tile_directions);
  const std::int64_t tiles = ceil_div(grid.uv_count, tile_uvs) * footprint_tiles * direction_tiles;
  // Threads that write far apart do not wait for each other's page faults.
  const std::int64_t grain = ceil_div(tiles, std::int64_t{16} * thread_count());
  parallel_for(tiles, grain, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t tile = first; tile < first + count; ++tile) {
      const std::int64_t direction = tile % direction_tiles * tile_directions;
      const std::int64_t footprint = tile / direction_tiles % footprint_tiles * tile_footprints;
      const std::int64_t uv = tile / direction_tiles / footprint_tiles * tile_uvs;
      kernels_->glint_tile(
          glint, grid,
          {&order[uv], static_cast<int>(lesser(tile_uvs, grid.uv_count - uv)), footprint,
           static_cast<int>(lesser(tile_footprints, grid.footprint_count - footprint)), direction,
           lesser(tile_directions, grid.direction_count() - direction)},
          out);
    }
  });
}

}  // namespace glintkit::cpu
