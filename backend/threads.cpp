#include "backend/threads.h"

#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <exception>
#include <utility>

#include "backend/array.h"

namespace glintkit {
namespace {

// A forked child inherits OpenMP's pool without its threads, and would wait for them for ever.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_hard); }, nullptr, nullptr);

thread_local InterruptCheck* current_check = nullptr;

}  // namespace

InterruptCheck::InterruptCheck(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(current_check, this)) {}

InterruptCheck::~InterruptCheck() { current_check = outer_; }

void InterruptCheck::poll() {
  const auto now = std::chrono::steady_clock::now();
  if (current_check != nullptr && now - current_check->last_ > std::chrono::milliseconds(100)) {
    current_check->last_ = now;
    current_check->check_();
  }
}

int thread_count() { return omp_get_max_threads(); }

void parallel_for(std::int64_t size, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t)>& work) {
  if (size <= grain) {
    if (size > 0) {
      work(0, size);
    }
    return;
  }
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t first = 0; first < size; first += grain) {
    try {
      if (!failed) {
        InterruptCheck::poll();
        work(first, lesser(grain, size - first));
      }
    } catch (...) {
      if (!failed.exchange(true)) {
        failure = std::current_exception();
      }
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace glintkit
