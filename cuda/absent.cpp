#include <stdexcept>

#include "cuda/cuda_backend.h"

#ifndef GLINTKIT_NO_CUDA_REASON
#define GLINTKIT_NO_CUDA_REASON ""
#endif

namespace glintkit::detail::cuda {
namespace {

[[noreturn]] void refuse() { throw std::runtime_error(availability().problem); }

}  // namespace

const Availability& availability() {
  static const Availability none{{}, "glintkit was built without CUDA: " GLINTKIT_NO_CUDA_REASON};
  return none;
}

std::string try_kernel(int /*gpu*/) { refuse(); }
CurrentGpu::CurrentGpu(int /*gpu*/) { refuse(); }
CurrentGpu::~CurrentGpu() = default;

std::unique_ptr<Backend> make_backend(int /*gpu*/, std::uintptr_t /*stream*/) { refuse(); }
std::shared_ptr<void> allocate_shared(int /*gpu*/, std::int64_t /*bytes*/,
                                      const void* /*contents*/) {
  refuse();
}
void synchronize(int /*gpu*/, std::uintptr_t /*stream*/) { refuse(); }

}  // namespace glintkit::detail::cuda
