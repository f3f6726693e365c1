// The glint angle, from how much of the sparkle outlasts a small move of the light.
#pragma once

#include "host/fit/photograph/prepared.h"

namespace glintkit::detail {

/// That of the flakes lobe, which stands for a perfect mirror.
inline constexpr double least_glint_angle_deg = 0.05;

/// The correlation of a flake's brightness between two half vectors this many glint angles apart.
double bump_correlation(double glint_angles);

/// In degrees, from the pair of photographs that shows it best. There is none unless two differ
/// only in a light that moved far enough to change some sparkles, and not so far as to change all.
std::optional<Estimate> measure_glint_angle(const std::vector<PreparedPhotograph>& photographs);

}  // namespace glintkit::detail
