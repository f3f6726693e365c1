// A job, and which of a list's operands holds each field that it reads.
#pragma once

#include <variant>

#include "backend/arrays/sample_list.h"
#include "backend/jobs/render_job.h"

namespace glintkit::detail {

/// Room for a map of every parameter, and for the five inputs of a filtered BRDF.
using WideList = ListOf<parameter_count + 5>;

using SampleJob =
    std::variant<Reflect<false>, Reflect<true>, DrawLight<false>, DrawLight<true>, MeasureView,
                 Diagnose, FindTerms, ApplyTerms, RenderPixel<false>, RenderPixel<true>>;

/// Materials without glints never ask for some jobs, which are therefore not compiled for them.
template <class Job, class Normals>
concept RunsWith = Normals::has_glints || !requires { requires Job::needs_glints; };

class FieldOperands {
 public:
  void set(Field field, int operand) { numbers_[static_cast<int>(field)] = operand + 1; }
  GLINTKIT_INLINE bool has(Field field) const { return numbers_[static_cast<int>(field)] > 0; }
  GLINTKIT_INLINE int operator[](Field field) const {
    return numbers_[static_cast<int>(field)] - 1;
  }

 private:
  std::uint8_t numbers_[static_cast<int>(Field::none)] = {};
};

struct Operation {
  SampleJob job;
  FieldOperands fields;
  double core_seconds;  // about what a sample costs one core

  int channels() const {
    return std::visit([](const auto& chosen) { return chosen.channels(); }, job);
  }
};

}  // namespace glintkit::detail
