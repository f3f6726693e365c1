#pragma once

#include <initializer_list>

#include "backend/support/errors.h"

namespace glintkit::detail::cuda {

/// Why a build cannot run on a GPU, or nothing if it can. Architectures are as in __CUDA_ARCH__.
inline std::string missing_code(const char* gpu, int own, std::initializer_list<int> built,
                                bool has_ptx) {
  std::string names;
  for (const int architecture : built) {
    // Machine code runs within its generation, and PTX on anything later.
    if (own >= architecture && (has_ptx || own / 100 == architecture / 100)) {
      return {};
    }
    names += text(" sm_", architecture / 10);
  }
  return text("this build has no code for the ", gpu, " (sm_", own / 10, "), only for", names);
}

}  // namespace glintkit::detail::cuda
