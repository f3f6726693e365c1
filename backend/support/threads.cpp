// The pool is our own because an OpenMP runtime belongs to the whole process. It may be another
// library's older copy, and its barriers wait for every thread, even one that has no core.
#include "backend/support/threads.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "backend/support/errors.h"

namespace glintkit::detail {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int most_threads = 4096;
/// Waking a thread takes longer than many of a fit's loops do, so it stays awake for this long.
constexpr std::chrono::microseconds wakeful_time{200};

thread_local InterruptCheck* current_check = nullptr;

int default_thread_count() {
  // The variable may hold a list, whose first number is for the outermost loop.
  const char* given = std::getenv("OMP_NUM_THREADS");
  if (const long count = given == nullptr ? 0 : std::strtol(given, nullptr, 10); count > 0) {
    return static_cast<int>(std::min<long>(count, most_threads));
  }
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof(cpus), &cpus) == 0
             ? CPU_COUNT(&cpus)
             : static_cast<int>(std::thread::hardware_concurrency());
}

std::atomic<int>& chosen_thread_count() {
  static std::atomic<int> count = default_thread_count();
  return count;
}

/// Returns once the counter has moved on. Meanwhile any thread that wants the core gets it.
void wait_for_change(const std::atomic<std::uint32_t>& counter, std::uint32_t seen) {
  for (const auto end = Clock::now() + wakeful_time; counter == seen && Clock::now() < end;) {
    std::this_thread::yield();
  }
  counter.wait(seen);
}

struct Loop {
  std::int64_t size, grain;
  const std::function<void(std::int64_t, std::int64_t)>& work;
  int vacancies;                 // for helpers; guarded by the pool's mutex
  std::atomic<int> helpers = 0;  // that are inside take_pieces
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;

  void take_pieces() {
    try {
      for (std::int64_t first = 0; !has_failed && (first = next.fetch_add(grain)) < size;) {
        InterruptCheck::poll();
        work(first, lesser(grain, size - first));
      }
    } catch (...) {
      if (!has_failed.exchange(true)) {
        failure = std::current_exception();
      }
    }
  }
};

/// A loop waits only for the helpers that have joined it. So on a busy machine, and inside another
/// loop, its caller simply does more of the work.
class Pool {
 public:
  void run(Loop& loop) {
    const int wanted = loop.vacancies;
    std::unique_lock lock(mutex_);
    for (; threads_ < wanted; ++threads_) {
      std::thread([this] { help(); }).detach();
    }
    loops_.push_back(&loop);
    lock.unlock();
    if (wanted > 0) {
      ++loops_posted_;
      loops_posted_.notify_all();
    }
    loop.take_pieces();
    lock.lock();
    std::erase(loops_, &loop);
    lock.unlock();
    for (std::uint32_t seen = departures_; loop.helpers > 0; seen = departures_) {
      wait_for_change(departures_, seen);
    }
  }

 private:
  Loop* join() {
    const std::scoped_lock lock(mutex_);
    for (Loop* loop : loops_) {
      if (loop->vacancies > 0) {
        --loop->vacancies;
        ++loop->helpers;
        return loop;
      }
    }
    return nullptr;
  }

  [[noreturn]] void help() {
    for (;;) {
      const std::uint32_t seen = loops_posted_;
      while (Loop* loop = join()) {
        loop->take_pieces();
        --loop->helpers;  // from here on, the loop may have gone
        ++departures_;
        departures_.notify_all();
      }
      wait_for_change(loops_posted_, seen);
    }
  }

  std::mutex mutex_;
  std::vector<Loop*> loops_;
  int threads_ = 0;
  std::atomic<std::uint32_t> loops_posted_ = 0, departures_ = 0;
};

/// It is never destroyed, since its threads run until the process ends. A forked child has none of
/// them, and starts a pool of its own.
Pool& pool() {
  static Pool* current = [] {
    pthread_atfork(nullptr, nullptr, [] { std::construct_at(&pool()); });
    return new Pool;
  }();
  return *current;
}

}  // namespace

InterruptCheck::InterruptCheck(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(current_check, this)) {}

InterruptCheck::~InterruptCheck() { current_check = outer_; }

void InterruptCheck::poll() {
  if (current_check != nullptr &&
      Clock::now() - current_check->last_ > std::chrono::milliseconds(100)) {
    current_check->last_ = Clock::now();
    current_check->check_();
  }
}

void parallel_for(std::int64_t size, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t)>& work) {
  if (size <= grain) {
    if (size > 0) {
      work(0, size);
    }
    return;
  }
  Loop loop{size, grain, work, static_cast<int>(lesser(ceil_div(size, grain), thread_count())) - 1};
  pool().run(loop);
  if (loop.failure) {
    std::rethrow_exception(loop.failure);
  }
}

}  // namespace glintkit::detail

int glintkit::thread_count() { return detail::chosen_thread_count(); }

void glintkit::set_thread_count(int count) {
  using namespace detail;
  chosen_thread_count() =
      static_cast<int>(in_range("the number of threads", count, 1, most_threads));
}
