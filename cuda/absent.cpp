#include <stdexcept>

#include "cuda/cuda_backend.h"

namespace glintkit::cuda {
namespace {

[[noreturn]] void refuse() { throw std::runtime_error(availability().problem); }

}  // namespace

bool is_built() { return false; }

const Availability& availability() {
  static const Availability none{
      {},
      "glintkit was built without CUDA, which needs nvcc 12.4 or later and GLINTKIT_CUDA not OFF"};
  return none;
}

std::unique_ptr<Backend> make_backend(int /*gpu*/, std::uintptr_t /*stream*/) { refuse(); }
std::shared_ptr<void> allocate_shared(int /*gpu*/, std::int64_t /*bytes*/,
                                      const void* /*contents*/) {
  refuse();
}
void synchronize(int /*gpu*/, std::uintptr_t /*stream*/) { refuse(); }

}  // namespace glintkit::cuda
