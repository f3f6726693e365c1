// The CUDA back end, with no CUDA types: without nvcc, absent.cpp stands behind it.
#pragma once

#include <string>

#include "backend/backend.h"

namespace glintkit::detail::cuda {

struct Gpu {
  std::string name;
  std::int64_t memory_bytes;
  std::string problem;  // why it cannot be used, or empty
};

struct Availability {
  std::vector<Gpu> gpus;
  std::string problem;  // why there are none, or empty
};

#ifdef GLINTKIT_HAS_CUDA
inline constexpr bool is_built = true;
#else
inline constexpr bool is_built = false;
#endif

/// What is known without opening a context on any GPU. The first call starts the driver.
const Availability& availability();

/// Runs a kernel on that GPU, unless one has run there. Returns why it cannot, or nothing.
std::string try_kernel(int gpu);

/// While one lives, this thread's CUDA calls go to that GPU, those of other libraries too. No other
/// GPU is touched: cudaSetDevice would open a context on the one that it goes back to.
class CurrentGpu {
 public:
  explicit CurrentGpu(int gpu);
  ~CurrentGpu();  // NOLINT(performance-trivially-destructible): only without CUDA
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
};

/// `stream` is a cudaStream_t. The GPU is the thread's current one while the back end lives.
std::unique_ptr<Backend> make_backend(int gpu, std::uintptr_t stream);

/// Each lobe's own CUDA file instantiates this.
template <class Normals>
std::unique_ptr<LobeKernels> make_kernels(Backend& backend, const Normals& normals);

/// Memory that any stream may use at once, filled from `contents` unless that is null.
/// Its release waits for the GPU.
std::shared_ptr<void> allocate_shared(int gpu, std::int64_t bytes, const void* contents = nullptr);

void synchronize(int gpu, std::uintptr_t stream);

}  // namespace glintkit::detail::cuda
