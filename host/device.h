// Where a call runs.
#pragma once

#include <initializer_list>
#include <string>

#include "backend/backend.h"

namespace glintkit {

struct Device {
  enum class Kind : std::uint8_t { automatic, cpu, cuda };

  Kind kind = Kind::automatic;
  int gpu = -1;               // -1: the arrays' GPU, or the first usable one
  std::uintptr_t stream = 0;  // a cudaStream_t

  /// "auto", "cpu", "cuda" or "cuda:N".
  static Device named(const std::string& name);

  /// The GPU for a job, or host_memory for the CPU. Arrays on a GPU decide it; otherwise `auto`
  /// takes a GPU if the job would keep the CPU busy for longer than the round trip.
  /// `core_seconds` is about what one core would need.
  int choose(double core_seconds, std::initializer_list<int> array_memories = {}) const;

  std::unique_ptr<Backend> backend(int chosen) const;
};

/// Why `auto` cannot use a GPU, or nothing if it can.
std::string cuda_problem();

/// "cpu" or "cuda:N".
std::string device_name(int chosen);

}  // namespace glintkit
