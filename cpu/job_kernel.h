// Jobs over a list, one sample to a lane.
#pragma once

#include "cpu/simd/pack_io.h"
#include "cpu/tasks.h"

namespace glintkit::detail::cpu::GLINTKIT_ISA {

/// A block of samples, with a column for each component of each operand.
class WideBlock {
 public:
  static constexpr int size = 256;

  /// The last pack is filled with copies of the last sample.
  void read(const WideList& list, std::int64_t first, int count) {
    for (int n = 0; n < list.operand_count; ++n) {
      const Operand& operand = list.operands[n];
      Column* columns = columns_[n];
      for (int done = 0; done < count;) {
        const Cursor<1> cursor = list.locate<1>(first + done, n);
        const auto run = static_cast<int>(lesser(cursor.left_in_row, count - done));
        const auto reader = operand.components == 1   ? read_run<1, Column>
                            : operand.components == 2 ? read_run<2, Column>
                            : operand.components == 3 ? read_run<3, Column>
                                                      : read_run<4, Column>;
        reader(operand, cursor.sample[0], columns, done, run);
        done += run;
      }
      for (int c = 0; c < operand.components; ++c) {
        for (int i = count; i % lanes != 0; ++i) {
          columns[c][i] = columns[c][count - 1];
        }
      }
    }
  }

  GLINTKIT_INLINE Pack at(int operand, int component, int i) const {
    return load<Pack>(&columns_[operand][component][i]);
  }

 private:
  using Column = float[size + lanes];
  alignas(Pack) Column columns_[WideList::capacity][4];
};

struct BlockSource {
  const WideBlock& block;
  const FieldOperands& fields;
  int i;

  GLINTKIT_INLINE bool has(Field field) const { return fields.has(field); }
  GLINTKIT_INLINE void read(Field field, Pack* values, int count) const {
    for (int c = 0; c < count; ++c) {
      values[c] = block.at(fields[field], c, i);
    }
  }
};

/// Writes `count` samples from sample `first` on.
template <int Channels = most_channels>
GLINTKIT_INLINE void write_channels(const OutputView& out, std::int64_t first, int count,
                                    int channels, const Pack* values) {
  if constexpr (Channels > 0) {
    if (channels == Channels) {
      write_samples<Channels>(out, first, values, count);
    } else {
      write_channels<Channels - 1>(out, first, count, channels, values);
    }
  }
}

template <class Job, class Normals>
[[gnu::noinline]] void run_job(const Job* job, const JobSamples<Normals>& task, std::int64_t first,
                               std::int64_t end) {
  if constexpr (RunsWith<Job, Normals>) {
    const OutputView out = task.out;
    WideBlock block;
    for (; job != nullptr && first < end; first += WideBlock::size) {
      const auto count = static_cast<int>(lesser(WideBlock::size, end - first));
      block.read(task.list, first, count);
      for (int i = 0; i < count; i += lanes) {
        Pack values[most_channels] = {};
        job->evaluate(task.normals, BlockSource{block, task.operation.fields, i}, values);
        write_channels(out, first + i, count - i, job->channels(), values);
      }
    }
  }
}

/// std::visit would bring its exception's code into this instruction set.
template <class Normals>
void execute(Isa /*isa*/, const JobSamples<Normals>& task, std::int64_t first, std::int64_t count) {
  [&]<class... Jobs>(const std::variant<Jobs...>& job) {
    (run_job(std::get_if<Jobs>(&job), task, first, first + count), ...);
  }(task.operation.job);
}

}  // namespace glintkit::detail::cpu::GLINTKIT_ISA
