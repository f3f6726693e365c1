#pragma once

#include "cpu/device.h"
#include "lobes/smooth/bare_models.h"

namespace glintkit::detail::cpu {

struct BareSamples {
  const AnySmoothModel& model;
  const SampleList& list;
  OutputView out;

  std::int64_t grain() const {
    return std::max<std::int64_t>(round_up(list.count / 8 / thread_count(), 256), 16384);
  }
};

}  // namespace glintkit::detail::cpu
