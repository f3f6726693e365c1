// Patches of a grid of flakes, with a direction in each lane.
#pragma once

#include "cpu/simd/pack_io.h"
#include "lobes/flakes/grid_patch.h"

namespace glintkit::detail::cpu::GLINTKIT_ISA {

struct PackLanes {
  using Real = Pack;
  static constexpr int width = lanes;

  static Directions<Pack> directions(const Grid& grid, std::int64_t first) {
    return grid_directions(grid, first);
  }

  GLINTKIT_INLINE static void add_flakes(FlakePatch<Pack>& patch) {
    patch.each_flake([&](const NearFlake<Pack>& flake, MaskPack is_near) {
      if (any(is_near)) {
        patch.add(flake);
      }
    });
  }

  template <class Each>
  GLINTKIT_INLINE static void write(const OutputView& out, std::int64_t first, std::int64_t end,
                                    Each each) {
    each([&](std::int64_t row, Pack value) { write_lanes(out, row + first, value, end - first); });
  }
};

inline void execute(Isa /*isa*/, const FlakeTasks& given, std::int64_t first, std::int64_t count) {
  const FlakeTasks tasks = given;  // a copy, which no store can be taken to change
  for (std::int64_t task = first; task < first + count; ++task) {
    PatchUv uvs[patch_uv_count];
    for (int n = 0; n < patch_uv_count; ++n) {
      uvs[n] = tasks.uv_of(task, n);
    }
    tasks.evaluate(task, uvs, PackLanes{});
  }
}

}  // namespace glintkit::detail::cpu::GLINTKIT_ISA
