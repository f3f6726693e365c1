// Borrowed arrays, on the host or on a GPU.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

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
};

}  // namespace glintkit
