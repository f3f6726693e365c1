// The real flakes behind the sparkle: how they tilt, and how many equal ones would sparkle alike.
#pragma once

#include "host/fit/problem/problem.h"

namespace glintkit::detail {

struct RealFlakes {
  Estimates estimates;
  bool is_count_clipped = false;
};

/// Gives the tilt if there is a coat index, and flakes_per_mm2 if some photograph has both a scale
/// and a lamp size. `shader` is the fit of the glint lobe, which has settled the pose and camera.
RealFlakes fit_real_flakes(const FitProblem& problem, const Solution& shader,
                           std::optional<double> coat_index, bool has_sparkle);

}  // namespace glintkit::detail
