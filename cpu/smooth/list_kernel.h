// Lists of lights and views, one sample to a lane.
#pragma once

#include "cpu/simd/pack_io.h"
#include "cpu/smooth/schedule.h"

namespace glintkit::detail::cpu::GLINTKIT_ISA {

template <class Model>
void evaluate_smooth(const Model model, const SampleList& list, const OutputView out) {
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

inline void execute(Isa /*isa*/, const BareSamples& task, std::int64_t first, std::int64_t count) {
  std::visit(
      [&](const auto& model) {
        evaluate_smooth(model, task.list.part(first, count), task.out.from(first * model.channels));
      },
      task.model);
}

}  // namespace glintkit::detail::cpu::GLINTKIT_ISA
