// Lists of glint samples, one to a lane.
#pragma once

#include "cpu/glint/schedule.h"
#include "cpu/simd/pack_io.h"

namespace glintkit::detail::cpu::GLINTKIT_ISA {

inline constexpr int glint_block_size = 1024;
using GlintBlock = SampleBlock<4, glint_block_size>;

/// A pack takes as long as its largest ellipse. Where a block's ellipses differ much in size, this
/// finds the place of each sample in order of size, and returns true.
inline bool rank_by_cost(const GlintModel& glint, const GlintBlock& block, int count,
                         std::uint16_t* places) {
  std::uint16_t classes[glint_block_size];
  for (int i = 0; i < count; i += lanes) {
    store(classes + i, cost_class(glint, place_in_pyramid(glint, block.footprint(i))));
  }
  int disorder = 0;
  for (int i = 1; i < count; ++i) {
    disorder += classes[i] != classes[i - 1] ? 1 : 0;
  }
  if (disorder < count / 4) {
    return false;
  }
  std::uint16_t starts[cost_classes + 1] = {};
  for (int i = 0; i < count; ++i) {
    ++starts[classes[i] + 1];
  }
  for (int c = 0; c < cost_classes; ++c) {
    starts[c + 1] += starts[c];
  }
  for (int i = 0; i < count; ++i) {
    places[i] = starts[classes[i]]++;
  }
  return true;
}

inline void evaluate_block(const GlintModel glint, Quantity quantity, const GlintBlock& block,
                           int count, float* values) {
  for (int i = 0; i < count; i += lanes) {
    store(values + i, glint_value(glint, quantity, block.uv(i), block.footprint(i),
                                  directions(block.light(i), block.view(i))));
  }
}

inline void execute(Isa /*isa*/, const LobeSamples<GlintNormals>& task, std::int64_t first,
                    std::int64_t samples) {
  const auto& [normals, quantity, list, out] = task;
  const GlintModel& glint = normals.glint;
  GlintBlock block;
  GlintBlock sorted;
  std::uint16_t places[glint_block_size];
  float sorted_values[glint_block_size];
  float values[glint_block_size];
  for (const std::int64_t end = first + samples; first < end; first += glint_block_size) {
    const auto count = static_cast<int>(lesser(glint_block_size, end - first));
    const auto padded = static_cast<int>(round_up(count, lanes));
    block.read(list, first, count);
    if (rank_by_cost(glint, block, padded, places)) {
      for (int i = 0; i < padded; ++i) {
        sorted.copy_sample(block, i, places[i]);
      }
      evaluate_block(glint, quantity, sorted, padded, sorted_values);
      for (int i = 0; i < padded; ++i) {
        values[i] = sorted_values[places[i]];
      }
    } else {
      evaluate_block(glint, quantity, block, padded, values);
    }
    for (int i = 0; i < count; i += lanes) {
      write_lanes(out, first + i, load<Pack>(values + i), count - i);
    }
  }
}

}  // namespace glintkit::detail::cpu::GLINTKIT_ISA
