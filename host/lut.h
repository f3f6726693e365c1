// The glint LUT: baked from a preset, or made from values.
#pragma once

#include "host/device.h"

namespace glintkit {

/// Copies share one table.
using Lut = std::shared_ptr<const LutTable>;

struct LutParameters {
  std::int64_t levels = LutShape{}.levels, rows = LutShape{}.rows,
               resolution = LutShape{}.resolution;
  double alpha = LutRecipe{}.alpha;            // of the Beckmann lobe that the rows average to
  double lobe_width = LutRecipe{}.lobe_width;  // of one Gaussian, in slope
  std::uint32_t seed = 0;
};

/// The preset is the recipe: "balanced", or "chermain2020", which by default gives the published
/// table.
Lut bake_lut(const std::string& preset = "balanced", const Device& device = {},
             const LutParameters& parameters = {});

/// The balanced table, baked on the CPU at the first call.
const Lut& default_lut();

/// `values` is (levels, rows, resolution) in C order. They are rounded to half precision.
Lut make_lut(const Shape& shape, std::span<const float> values, float alpha = LutRecipe{}.alpha);

/// Throws if no LUT may have this shape, so that a reader can refuse before it reads.
void check_lut_shape(const Shape& shape);

}  // namespace glintkit
