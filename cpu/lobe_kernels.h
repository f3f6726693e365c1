// The CPU's schedules for any NormalDistribution.
#pragma once

#include "backend/device_backend.h"
#include "cpu/device.h"

namespace glintkit::detail::cpu {

template <class Normals>
void run_operation(Device& /*device*/, const Normals& normals, const Operation& operation,
                   const WideList& list, const OutputView& out) {
  // Pieces are short where a sample is dear, so that threads share them and Ctrl-C is heard.
  const auto grain = static_cast<std::int64_t>(clamp(2e-4 / operation.core_seconds, 16.0, 16384.0));
  run_task(JobSamples<Normals>{normals, operation, list, out}, list.count,
           round_up(grain, pack_padding));
}

template <class Normals>
void run_list(Device& /*device*/, const Normals& normals, Quantity quantity, const SampleList& list,
              const OutputView& out) {
  run_task(LobeSamples<Normals>{normals, quantity, list, out}, list.count,
           list.count < 65536 ? 1024 : 4096);
}

}  // namespace glintkit::detail::cpu
