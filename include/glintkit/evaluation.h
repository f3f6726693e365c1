#pragma once

#include <glintkit/array.h>
#include <glintkit/device.h>

#include <memory>

namespace glintkit {

namespace detail {
struct Plan;
}

/// A call whose arguments have been checked, waiting for room to write its result.
/// It borrows the arrays' memory.
class Evaluation {
 public:
  Evaluation(detail::Plan plan);

  const Shape& shape() const;

  /// If an input is on a GPU, `out` must be on it too, and is written in the order of the stream.
  void write(const Output& out, const Device& device = {}) const;

  std::vector<float> to_vector(const Device& device = {}) const;

 private:
  std::shared_ptr<const detail::Plan> plan_;
};

}  // namespace glintkit
