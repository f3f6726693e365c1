#pragma once

#include "host/fit/photograph/prepared.h"

namespace glintkit::detail {

/// `measure(patch)` leaves that patch out of every photograph, and none for -1.
template <class Measure>
Estimate jackknife(Measure measure) {
  const double value = measure(-1);
  double variance = 0;
  for (int patch = 0; patch < PreparedPhotograph::patches; ++patch) {
    variance += square(measure(patch) - value);
  }
  const double reach = 2.1 * std::sqrt(variance);
  return {value, value - reach, value + reach};
}

}  // namespace glintkit::detail
