#include "host/runtime/device.h"

#include <algorithm>
#include <charconv>

#include "backend/support/errors.h"
#include "cpu/device.h"
#include "cuda/cuda_backend.h"

namespace glintkit::detail {
namespace {

constexpr double round_trip_seconds = 1e-3;

struct GpuChoice {
  int gpu;
  std::string problem;  // why it cannot be used, or empty
};

/// The wanted GPU, or for -1 the first that works. No later one is touched.
GpuChoice choose_gpu(int wanted) {
  const cuda::Availability& found = cuda::availability();
  if (!found.problem.empty()) {
    return {wanted, found.problem};
  }
  require(wanted < std::ssize(found.gpus), "there is no cuda:", wanted,
          "; the last GPU is cuda:", found.gpus.size() - 1);
  const auto tried = [&](int gpu) -> GpuChoice {
    const std::string& known = found.gpus[gpu].problem;
    return {gpu, known.empty() ? cuda::try_kernel(gpu) : known};
  };
  GpuChoice choice = tried(std::max(wanted, 0));
  while (wanted < 0 && !choice.problem.empty() && choice.gpu + 1 < std::ssize(found.gpus)) {
    choice = tried(choice.gpu + 1);
  }
  return choice;
}

}  // namespace

int choose_memory(const Device& device, double core_seconds,
                  std::initializer_list<int> array_memories) {
  using Kind = Device::Kind;
  const Kind kind = device.kind;
  int wanted = device.gpu;
  for (const int memory : array_memories) {
    if (memory != host_memory) {
      require(kind != Kind::cpu, "device is cpu, but an array is on cuda:", memory);
      require(wanted < 0 || wanted == memory, "an array is on cuda:", memory,
              ", but the call runs on cuda:", wanted);
      wanted = memory;
    }
  }
  const bool is_required = kind == Kind::cuda || wanted >= 0;
  if (!is_required && (kind == Kind::cpu || core_seconds <= round_trip_seconds * thread_count())) {
    return host_memory;
  }
  const GpuChoice choice = choose_gpu(wanted);
  if (is_required && !choice.problem.empty()) {
    throw std::runtime_error("CUDA is not available: " + choice.problem);
  }
  return choice.problem.empty() ? choice.gpu : host_memory;
}

std::unique_ptr<Backend> choose_backend(const Device& device, double core_seconds,
                                        std::initializer_list<int> array_memories) {
  const int memory = choose_memory(device, core_seconds, array_memories);
  return memory == host_memory ? cpu::make_backend() : cuda::make_backend(memory, device.stream);
}

std::string device_name(int memory) {
  return memory == host_memory ? "cpu" : text("cuda:", memory);
}

}  // namespace glintkit::detail

std::string glintkit::cuda_problem() { return detail::choose_gpu(-1).problem; }

glintkit::Device glintkit::Device::named(const std::string& name) {
  if (name == "auto" || name == "cpu" || name == "cuda") {
    return {name == "auto" ? Kind::automatic : name == "cpu" ? Kind::cpu : Kind::cuda};
  }
  constexpr std::string_view prefix = "cuda:";
  const char* end = name.data() + name.size();
  int gpu = -1;
  detail::require(name.starts_with(prefix) &&
                      std::from_chars(name.data() + prefix.size(), end, gpu).ptr == end && gpu >= 0,
                  "device is '", name, "', but must be auto, cpu, cuda or cuda:N");
  return {Kind::cuda, gpu};
}
