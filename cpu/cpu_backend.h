#pragma once

#include <string>

#include "backend/backend.h"

namespace glintkit::cpu {

/// The instruction sets that this processor can run, best first.
std::vector<std::string> instruction_sets();

/// The one in use: the best, unless the environment variable GLINTKIT_SIMD names another.
std::string instruction_set();

std::unique_ptr<Backend> make_backend();

}  // namespace glintkit::cpu
