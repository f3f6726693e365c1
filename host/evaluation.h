#pragma once

#include "host/device.h"

namespace glintkit {

/// A call whose arguments have been checked, waiting for room to write its result.
/// It borrows the arrays' memory.
class Evaluation {
 public:
  using Work = std::function<void(Backend&, const Output&)>;

  /// `inputs` is every operand. `core_seconds` is the cost of one value, for Device::choose.
  Evaluation(Shape shape, std::vector<SampleList> inputs, double core_seconds, Work work);

  const Shape& shape() const { return shape_; }

  /// If an input is on a GPU, `out` must be on it too, and is written in the order of the stream.
  void write(const Output& out, const Device& device = {}) const;

  std::vector<float> to_vector(const Device& device = {}) const;

 private:
  Shape shape_;
  std::vector<SampleList> inputs_;
  double core_seconds_;
  Work work_;
};

/// Beckmann or GGX alpha, checked and raised to `alpha_floor`.
Alpha checked_alpha(double x, double y);

}  // namespace glintkit
