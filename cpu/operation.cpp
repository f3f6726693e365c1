// Jobs over a list, one sample to a lane. Compiled once for each instruction set.
#include "cpu/kernels.h"
#include "cpu/pack_io.h"

namespace glintkit::cpu::GLINTKIT_ISA {
namespace {

constexpr int block_size = 256;

/// A block of samples, with a column for each component of each operand.
class WideBlock {
 public:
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
  using Column = float[block_size + lanes];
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
GLINTKIT_INLINE void write_channels(const Output& out, std::int64_t first, int count, int channels,
                                    const Pack* values) {
  if constexpr (Channels > 0) {
    if (channels == Channels) {
      write_samples<Channels>(out, first, values, count);
    } else {
      write_channels<Channels - 1>(out, first, count, channels, values);
    }
  }
}

template <class Job>
[[gnu::noinline]] void run(const Job* job, const FieldOperands& fields, const WideList& list,
                           const Output out) {
  if (job == nullptr) {
    return;
  }
  WideBlock block;
  for (std::int64_t first = 0; first < list.count; first += block_size) {
    const auto count = static_cast<int>(lesser(block_size, list.count - first));
    block.read(list, first, count);
    for (int i = 0; i < count; i += lanes) {
      Pack values[most_channels] = {};
      job->evaluate(BlockSource{block, fields, i}, values);
      write_channels(out, first + i, count - i, job->channels(), values);
    }
  }
}

template <class... Jobs>
void run_any(const std::variant<Jobs...>& job, const FieldOperands& fields, const WideList& list,
             const Output& out) {
  (run(std::get_if<Jobs>(&job), fields, list, out), ...);
}

}  // namespace

void operate(const Operation& operation, const WideList& list, const Output& out) {
  run_any(operation.job, operation.fields, list, out);
}

}  // namespace glintkit::cpu::GLINTKIT_ISA
