// A job, and which of a list's operands holds each field that it reads.
#pragma once

#include <variant>

#include "backend/render_job.h"
#include "backend/sample_list.h"

namespace glintkit {

/// Room for a map of every parameter, and for the five inputs of a filtered BRDF.
using WideList = ListOf<parameter_count + 5>;

using SampleJob =
    std::variant<Reflect<false>, Reflect<true>, DrawLight<false>, DrawLight<true>, MeasureView,
                 Diagnose, FindTerms, ApplyTerms, RenderPixel<false>, RenderPixel<true>>;

class FieldOperands {
 public:
  void set(Field field, int operand) { numbers_[static_cast<int>(field)] = operand + 1; }
  GLINTKIT_INLINE bool has(Field field) const { return numbers_[static_cast<int>(field)] > 0; }
  GLINTKIT_INLINE int operator[](Field field) const {
    return numbers_[static_cast<int>(field)] - 1;
  }

 private:
  std::uint8_t numbers_[static_cast<int>(Field::count)] = {};
};

struct Operation {
  SampleJob job;
  FieldOperands fields;
  double core_seconds;  // about what a sample costs one core

  int channels() const {
    return std::visit([](const auto& chosen) { return chosen.channels(); }, job);
  }
};

/// A job one sample at a time, as a GPU's threads run it.
template <class Job>
struct EachSample {
  Job job;
  FieldOperands fields;
  WideList list;
  Output out;

  GLINTKIT_INLINE void operator()(std::int64_t i) const {
    float values[most_channels] = {};
    job.evaluate(Source{*this, i}, values);
    for (int c = 0; c < most_channels; ++c) {  // a fixed count keeps the values in registers
      if (c < job.channels()) {
        out.write(i * job.channels() + c, values[c]);
      }
    }
  }

 private:
  struct Source {
    const EachSample& each;
    std::int64_t i;

    GLINTKIT_INLINE bool has(Field field) const { return each.fields.has(field); }
    GLINTKIT_INLINE void read(Field field, float* values, int count) const {
      const int operand = each.fields[field];
      const float* sample = each.list.template locate<1>(i, operand).sample[0];
      for (int c = 0; c < count; ++c) {
        values[c] = sample[each.list.operands[operand].component_offset[c]];
      }
    }
  };
};

}  // namespace glintkit
