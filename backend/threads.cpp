#include "backend/threads.h"

#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <exception>

#include "backend/array.h"

namespace glintkit {
namespace {

// A forked child inherits OpenMP's pool without its threads, and would wait for them for ever.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_hard); }, nullptr, nullptr);

}  // namespace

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
