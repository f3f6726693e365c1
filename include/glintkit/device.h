// Where a call runs.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

namespace glintkit {

struct Device {
  enum class Kind : std::uint8_t { automatic, cpu, cuda };

  Kind kind = Kind::automatic;
  int gpu = -1;               // -1: the arrays' GPU, or the first usable one
  std::uintptr_t stream = 0;  // a cudaStream_t

  /// "auto", "cpu", "cuda" or "cuda:N".
  static Device named(const std::string& name);
};

/// Why `auto` cannot use a GPU, or nothing if it can.
std::string cuda_problem();

/// The most CPU threads that one call uses. It starts as OMP_NUM_THREADS, or else as the number of
/// CPUs that this process may run on.
int thread_count();
void set_thread_count(int count);

/// Called with the share done. An exception from it cancels the call.
using Progress = std::function<void(double)>;

/// A GPU has no room.
struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace glintkit
