#pragma once

#include "host/fit.h"
#include "host/material.h"

namespace glintkit {

/// The material that a fit drew, from a FitResult's `parameters` and `colors` and the fit's LUT.
/// Unless a white tile calibrated its brightness, the photograph's white stands for white matte.
/// Throws if the capture did not determine it.
MaterialParameters fitted_paint(const Estimates& parameters, const Estimates& colors,
                                const Lut& lut, bool is_calibrated);

}  // namespace glintkit
