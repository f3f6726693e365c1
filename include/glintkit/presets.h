// Materials to start from.
#pragma once

#include <glintkit/material.h>

namespace glintkit {

std::vector<std::string> preset_names();

/// Throws, with the names, if there is none by this one.
MaterialParameters preset(const std::string& name);

}  // namespace glintkit
