#include "host/device.h"

#include <algorithm>
#include <charconv>

#include "backend/errors.h"
#include "backend/threads.h"
#include "cpu/cpu_backend.h"
#include "cuda/cuda_backend.h"

namespace glintkit {
namespace {

constexpr double round_trip_seconds = 1e-3;

/// The wanted GPU, or the first usable one.
int usable_gpu(int wanted) {
  const cuda::Availability& found = cuda::availability();
  if (!found.problem.empty()) {
    throw std::runtime_error("CUDA is not available: " + found.problem);
  }
  if (wanted < 0) {
    const auto usable = [](const cuda::Gpu& gpu) { return gpu.problem.empty(); };
    return static_cast<int>(std::ranges::find_if(found.gpus, usable) - found.gpus.begin());
  }
  require(wanted < std::ssize(found.gpus), "there is no cuda:", wanted,
          "; the last GPU is cuda:", found.gpus.size() - 1);
  if (!found.gpus[wanted].problem.empty()) {
    throw std::runtime_error(found.gpus[wanted].problem);
  }
  return wanted;
}

}  // namespace

Device Device::named(const std::string& name) {
  if (name == "auto" || name == "cpu" || name == "cuda") {
    return {name == "auto" ? Kind::automatic : name == "cpu" ? Kind::cpu : Kind::cuda};
  }
  constexpr std::string_view prefix = "cuda:";
  const char* end = name.data() + name.size();
  int gpu = -1;
  require(name.starts_with(prefix) &&
              std::from_chars(name.data() + prefix.size(), end, gpu).ptr == end && gpu >= 0,
          "device is '", name, "', but must be auto, cpu, cuda or cuda:N");
  return {Kind::cuda, gpu};
}

int Device::choose(double core_seconds, std::initializer_list<int> array_memories) const {
  int wanted = gpu;
  for (const int memory : array_memories) {
    if (memory != host_memory) {
      require(kind != Kind::cpu, "device is cpu, but an array is on cuda:", memory);
      require(wanted < 0 || wanted == memory, "an array is on cuda:", memory,
              ", but the call runs on cuda:", wanted);
      wanted = memory;
    }
  }
  if (kind == Kind::cuda || wanted >= 0) {
    return usable_gpu(wanted);
  }
  const bool worth_it =
      kind == Kind::automatic && core_seconds > round_trip_seconds * thread_count();
  return worth_it && cuda::availability().problem.empty() ? usable_gpu(-1) : host_memory;
}

std::unique_ptr<Backend> Device::backend(int chosen) const {
  return chosen == host_memory ? cpu::make_backend() : cuda::make_backend(chosen, stream);
}

std::string device_name(int chosen) {
  return chosen == host_memory ? "cpu" : text("cuda:", chosen);
}

}  // namespace glintkit
