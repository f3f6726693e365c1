// From the optimiser's solution to what a user reads.
#pragma once

#include "host/fit.h"
#include "host/fit/parameters.h"

namespace glintkit {

/// `spread` is the covariance of x, scaled so that its roots reach the ends of a 95% interval.
std::map<std::string, Estimate> estimates_of(const Parameters& parameters, const Eigen::VectorXd& x,
                                             const Eigen::MatrixXd& spread);

struct Findings {
  bool converged;
  bool highlight_in_frame;
};

/// Sets the status and the message from the result's estimates and misfit.
void judge(FitResult& result, const Parameters& parameters, const Findings& findings);

}  // namespace glintkit
