// The first stage of a fit: where each highlight is and what shape, and a start for the lobes.
#pragma once

#include "host/fit/unknowns.h"

namespace glintkit {

struct Posed {
  /// Its spread is only what comes from the uncertain pose.
  Solution solution;
  bool is_elliptical;  // whether or not the lobe was allowed to be
};

/// Lobes that match the block means, with no starting guess.
Eigen::VectorXd rough_lobes(const Unknowns& unknowns);

/// Keeps the camera as x has it, and sets `unknowns.poses`.
Posed find_pose(Unknowns& unknowns, const Eigen::VectorXd& x, std::optional<bool> anisotropic);

}  // namespace glintkit
