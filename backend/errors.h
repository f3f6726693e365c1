#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

#include "backend/array.h"

namespace glintkit {

struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  stream << '(';
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    stream << (axis > 0 ? ", " : "") << shape[axis];
  }
  return stream << ')';
}

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

/// Throws std::invalid_argument with the parts as its message, unless the condition holds.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) {
    throw std::invalid_argument(text(parts...));
  }
}

/// NaN is in no range.
inline double in_range(const char* name, double value, double low, double high) {
  require(value >= low && value <= high, name, " is ", value, ", but must be from ", low, " to ",
          high);
  return value;
}

inline float float_in_range(const char* name, double value, double low, double high) {
  return static_cast<float>(in_range(name, value, low, high));
}

}  // namespace glintkit
