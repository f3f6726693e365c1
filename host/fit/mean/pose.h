// The first stage of a fit: where each highlight is and what shape, and a start for the lobes.
#pragma once

#include "host/fit/problem/problem.h"

namespace glintkit::detail {

struct Posed {
  /// Its spread is only what comes from the uncertain pose.
  Solution solution;
  bool is_elliptical;  // whether or not the lobe was allowed to be
};

/// Lobes that match the block means, with no starting guess.
VectorXd rough_lobes(const FitProblem& problem);

/// Keeps the camera as x has it, and sets `problem.poses`.
Posed find_pose(FitProblem& problem, const VectorXd& x, std::optional<bool> anisotropic);

}  // namespace glintkit::detail
