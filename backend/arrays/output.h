// How kernels write their results.
#pragma once

#include <glintkit/array.h>

#include "model/math/half.h"

namespace glintkit::detail {

struct OutputView : Output {
  GLINTKIT_INLINE std::int64_t item_size() const { return precision == Precision::float32 ? 4 : 2; }

  GLINTKIT_INLINE OutputView from(std::int64_t index) const {
    return {{static_cast<char*>(data) + index * item_size(), precision, memory}};
  }

  /// Writes every lane, from `index` on.
  template <class Real>
  GLINTKIT_INLINE void write(std::int64_t index, Real value) const {
    if (precision == Precision::float32) {
      store(static_cast<float*>(data) + index, value);
    } else {
      store(static_cast<std::uint16_t*>(data) + index, to_half(value));
    }
  }
};

}  // namespace glintkit::detail
