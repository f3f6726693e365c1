#pragma once

#include <cstdint>
#include <functional>

namespace glintkit {

/// The threads that `parallel_for` uses. OMP_NUM_THREADS sets it.
int thread_count();

/// Calls `work(first, count)` on pieces of [0, size) that are `grain` long. A single piece runs on
/// the calling thread. The first exception stops the rest, and is rethrown.
void parallel_for(std::int64_t size, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t)>& work);

}  // namespace glintkit
