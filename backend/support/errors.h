#pragma once

#include <glintkit/array.h>
#include <glintkit/device.h>

#include <sstream>
#include <stdexcept>
#include <string>

#include "model/math/number.h"

namespace glintkit::detail {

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

/// The names of the items, with commas between them.
template <class Items, class NameOf>
std::string listed(const Items& items, NameOf name_of) {
  std::string names;
  for (const auto& item : items) {
    names += text(names.empty() ? "" : ", ", std::invoke(name_of, item));
  }
  return names;
}

/// NaN is in no range.
inline double in_range(const char* name, double value, double low, double high) {
  require(value >= low && value <= high, name, " is ", value, ", but must be from ", low, " to ",
          high);
  return value;
}

inline std::uint32_t checked_seed(double seed, const char* name = "seed") {
  require(seed >= 0 && seed < 0x1p32 && seed == floor(seed), name, " is ", seed,
          ", but must be a whole number from 0 to 4294967295");
  return static_cast<std::uint32_t>(seed);
}

inline float float_in_range(const char* name, double value, double low, double high) {
  return static_cast<float>(in_range(name, value, low, high));
}

}  // namespace glintkit::detail
