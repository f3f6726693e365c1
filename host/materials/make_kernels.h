#pragma once

#include "cpu/lobe_kernels.h"
#include "cuda/cuda_backend.h"

namespace glintkit::detail {

/// The distribution's tables must already be where this back end reads them.
template <class Normals>
std::unique_ptr<LobeKernels> make_kernels(Backend& backend, const Normals& normals) {
  if constexpr (cuda::is_built) {
    if (backend.memory() != host_memory) {
      return cuda::make_kernels(backend, normals);
    }
  }
  return std::make_unique<DeviceLobeKernels<cpu::Device, Normals>>(backend, normals);
}

}  // namespace glintkit::detail
