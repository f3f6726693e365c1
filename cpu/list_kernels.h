// Sample lists, one sample to a lane.
#pragma once

#include "cpu/kernels.h"
#include "cpu/pack_io.h"

namespace glintkit::cpu::GLINTKIT_ISA {

template <class Model>
void evaluate_smooth(const Model model, const SampleList& list, const Output out) {
  constexpr int block_size = 256;
  constexpr int channels = Model::channels;
  SampleBlock<2, block_size> block;
  for (std::int64_t first = 0; first < list.count; first += block_size) {
    const auto count = static_cast<int>(lesser(block_size, list.count - first));
    block.read(list, first, count);
    const Cursor<2> next = list.locate<2>(lesser(first + block_size, list.count - 1));
    // Two short loops overlap their iterations better than one long one.
    Pack values[block_size / lanes][channels];
    for (int i = 0; i < count; i += lanes) {
      // Memory works while the lanes do: on this block's results, and on the next block's inputs.
      for (std::int64_t line = 0; line < std::int64_t{3} * lanes; line += 16) {
        for (int n = 0; n < 2; ++n) {
          __builtin_prefetch(next.sample[n] + i * list.operands[n].stride[0] + line);
        }
        __builtin_prefetch(out.from((first + i) * channels + line).data, 1);
      }
      model.evaluate(block.light(i), block.view(i), values[i / lanes]);
    }
    for (int i = 0; i < count; i += lanes) {
      write_samples<channels>(out, first + i, values[i / lanes], count - i);
    }
  }
}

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

inline void evaluate_glints(const GlintModel& glint, Quantity quantity, const SampleList& list,
                            const Output& out) {
  GlintBlock block;
  GlintBlock sorted;
  std::uint16_t places[glint_block_size];
  float sorted_values[glint_block_size];
  float values[glint_block_size];
  for (std::int64_t first = 0; first < list.count; first += glint_block_size) {
    const auto count = static_cast<int>(lesser(glint_block_size, list.count - first));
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

}  // namespace glintkit::cpu::GLINTKIT_ISA
