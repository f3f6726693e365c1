#pragma once

#include "host/runtime/device.h"

namespace glintkit::detail {

/// What an Evaluation holds.
struct Plan {
  using Work = std::function<void(Backend&, const OutputView&)>;

  Shape shape;
  std::vector<SampleList> inputs;  // every operand
  double core_seconds;             // about what one value costs one core
  Work work;
};

}  // namespace glintkit::detail
