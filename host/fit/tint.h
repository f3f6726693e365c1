// How much the sparkles' colours differ from one another.
#pragma once

#include "host/fit/unknowns.h"

namespace glintkit {

Estimate fit_tint(const Unknowns& unknowns, const Eigen::VectorXd& x, const Lut& lut,
                  const Colors& colors);

}  // namespace glintkit
