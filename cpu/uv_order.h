#pragma once

#include "backend/arrays/grid.h"
#include "backend/arrays/uv_bounds.h"

namespace glintkit::detail::cpu {

/// A grid's UV indices in a StripOrder, once wrapped by `period`, a power of two.
inline std::vector<std::uint32_t> patch_order(float period, const Grid& grid, int rows,
                                              int columns_per_key) {
  std::vector uvs(grid.uv, grid.uv + grid.uv_count);
  UvBounds bounds;
  for (Vec2<float>& uv : uvs) {
    uv = wrapped_uv(uv, period, 1 / period);
    bounds = bounds + UvBounds::of(uv);
  }
  const StripOrder strips(bounds, grid.uv_count, rows, columns_per_key);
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

}  // namespace glintkit::detail::cpu
