// Chooses where a call runs.
#pragma once

#include <initializer_list>

#include "backend/backend.h"

namespace glintkit::detail {

/// The GPU for a job, or host_memory for the CPU. Arrays on a GPU decide it; otherwise `auto` takes
/// a GPU if the job would keep the CPU busy for longer than the round trip. `core_seconds` is about
/// what one core would need.
int choose_memory(const Device& device, double core_seconds,
                  std::initializer_list<int> array_memories = {});

/// The back end that works there.
std::unique_ptr<Backend> choose_backend(const Device& device, double core_seconds,
                                        std::initializer_list<int> array_memories = {});

/// "cpu" or "cuda:N".
std::string device_name(int memory);

}  // namespace glintkit::detail
