// The CPU's primitives, as backend/backend.h lists them.
#pragma once

#include <algorithm>
#include <new>

#include "backend/backend.h"
#include "backend/support/threads.h"
#include "cpu/tasks.h"

namespace glintkit::detail::cpu {

/// The instruction sets that this processor can run, best first.
std::vector<std::string> instruction_sets();

/// The one in use: the best, unless the environment variable GLINTKIT_SIMD names another.
const std::string& instruction_set();

/// Shares [0, size) among the threads, in pieces that are `grain` long.
template <class Task>
void run_task(const Task& task, std::int64_t size, std::int64_t grain) {
  auto run = Compiled<portable::Isa, Task>::run;
#ifdef __x86_64__
  run = instruction_set() == "avx512" ? Compiled<avx512::Isa, Task>::run
        : instruction_set() == "avx2" ? Compiled<avx2::Isa, Task>::run
                                      : run;
#endif
  parallel_for(size, grain,
               [&](std::int64_t first, std::int64_t count) { run(task, first, count); });
}

std::unique_ptr<Backend> make_backend();

class Device {
 public:
  /// Uninitialised, and aligned to a cache line.
  template <class T>
  class Buffer {
   public:
    Buffer() = default;
    explicit Buffer(std::int64_t count)
        : memory_(static_cast<T*>(::operator new(count * sizeof(T), alignment))) {}
    T* data() const { return memory_.get(); }

   private:
    static constexpr std::align_val_t alignment{64};
    struct Release {
      void operator()(T* memory) const { ::operator delete(memory, alignment); }
    };
    std::unique_ptr<T, Release> memory_;
  };

  static constexpr std::int64_t block_samples = 1 << 22;
  static constexpr std::int64_t parallel_jobs = 1 << 18;

  template <class T>
  Buffer<T> allocate(std::int64_t count) {
    return Buffer<T>(count);
  }
  template <class T>
  void zero(T* memory, std::int64_t count) {
    parallel_for(count, copied_items, [&](std::int64_t first, std::int64_t size) {
      std::fill_n(memory + first, size, T{});
    });
  }
  template <class T>
  void upload(T* to, const T* from, std::int64_t count) {
    std::copy_n(from, count, to);
  }
  template <class T>
  void download(T* to, const T* from, std::int64_t count) {
    std::copy_n(from, count, to);
  }
  template <class T>
  void upload_rows(T* to, std::int64_t pitch, const T* from, std::int64_t from_pitch, int width,
                   int height) {
    parallel_for_each(height, ceil_div(copied_items, width), [&](std::int64_t y) {
      std::copy_n(from + y * from_pitch, width, to + y * pitch);
    });
  }
  template <class T>
  void download_rows(T* to, const T* from, std::int64_t pitch, int width, int height) {
    upload_rows(to, width, from, pitch, width, height);
  }

  static SampleList reachable(const SampleList& list, std::vector<Buffer<float>>& /*copies*/) {
    return list;
  }
  static const std::uint32_t* reachable(const Table& table) { return table.data(); }
  static int memory() { return host_memory; }

  template <class Job>
  void for_each_index(const Job& job, std::int64_t count) {
    parallel_for_each(count, 4096, job);
  }

  template <class Job>
  void for_each_pixel(const Job& job, int width, int height, int cost = 1) const {
    run_task(Rows<Job>{job, width}, height, ceil_div(8192 / cost, width));
  }

 private:
  /// Fresh memory is slow to touch, so fills and copies go in pieces, between which Ctrl-C is
  /// heard.
  static constexpr std::int64_t copied_items = 1 << 20;
};

}  // namespace glintkit::detail::cpu
