// Parallel loops on the CPU.
#pragma once

#include <glintkit/device.h>

#include <chrono>
#include <cstdint>
#include <functional>

namespace glintkit::detail {

/// While one lives, this thread's parallel loops call `check` about ten times a second. An
/// exception from it cancels the loop.
class InterruptCheck {
 public:
  explicit InterruptCheck(std::function<void()> check);
  ~InterruptCheck();
  InterruptCheck(const InterruptCheck&) = delete;
  InterruptCheck& operator=(const InterruptCheck&) = delete;

  /// Calls this thread's check, if it has one and it is due.
  static void poll();

 private:
  std::function<void()> check_;
  InterruptCheck* outer_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// Calls `work(first, count)` on pieces of [0, size) that are `grain` long. The calling thread
/// works too. The first exception stops the rest, and is rethrown.
void parallel_for(std::int64_t size, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t)>& work);

/// The same, with `work(index)` called for each index of a piece.
template <class Work>
void parallel_for_each(std::int64_t size, std::int64_t grain, const Work& work) {
  parallel_for(size, grain, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t index = first; index < first + count; ++index) {
      work(index);
    }
  });
}

}  // namespace glintkit::detail
