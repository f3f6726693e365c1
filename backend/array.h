// Borrowed arrays, on the host or on a GPU.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "model/half.h"

namespace glintkit {

using Shape = std::vector<std::int64_t>;

/// Where an array lives: this, or the index of a GPU.
inline constexpr int host_memory = -1;

inline std::int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

inline Shape packed_strides(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::int64_t{1},
                      std::multiplies<>());
  return strides;
}

/// Strides count floats, and may be zero or negative.
struct ArrayView {
  const float* data;
  Shape shape;
  Shape strides = packed_strides(shape);
  int memory = host_memory;
};

enum class Precision : std::uint8_t { float32, float16 };

/// Room for a result in C order. Float16 saturates at 65,504.
struct Output {
  void* data;
  Precision precision = Precision::float32;
  int memory = host_memory;

  GLINTKIT_INLINE std::int64_t item_size() const { return precision == Precision::float32 ? 4 : 2; }

  GLINTKIT_INLINE Output from(std::int64_t index) const {
    return {static_cast<char*>(data) + index * item_size(), precision, memory};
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

GLINTKIT_INLINE constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) {
  return (a + b - 1) / b;
}

GLINTKIT_INLINE constexpr std::int64_t round_up(std::int64_t a, std::int64_t multiple) {
  return ceil_div(a, multiple) * multiple;
}

GLINTKIT_INLINE constexpr std::int64_t lesser(std::int64_t a, std::int64_t b) {
  return a < b ? a : b;
}

}  // namespace glintkit
