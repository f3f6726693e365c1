// The glint LUT: baked from a preset, or made from values.
#pragma once

#include "host/device.h"

namespace glintkit {

/// Copies share one table.
using Lut = std::shared_ptr<const LutTable>;

/// "balanced", or "chermain2020" for the published table.
Lut bake_lut(const std::string& preset = "balanced", const Device& device = {});

/// The balanced table, baked on the CPU at the first call.
const Lut& default_lut();

/// `values` is (levels, rows, resolution) in C order. They are rounded to half precision.
Lut make_lut(const Shape& shape, std::span<const float> values, float alpha = LutRecipe{}.alpha);

/// Throws if no LUT may have this shape, so that a reader can refuse before it reads.
void check_lut_shape(const Shape& shape);

}  // namespace glintkit
