// The glint LUT: baked from a preset, or made from values.
#pragma once

#include <glintkit/array.h>
#include <glintkit/device.h>

#include <memory>
#include <span>

namespace glintkit {

struct LutShape {
  int levels = 16;
  int rows = 192;
  int resolution = 64;
};

/// A LUT's values. It never changes, so threads may share it.
class LutTable {
 public:
  LutShape shape() const { return shape_; }
  float alpha() const { return alpha_; }
  /// (levels, rows, resolution), as the bits of finite halves that are not negative.
  const std::vector<std::uint16_t>& halves() const { return halves_; }

 protected:
  LutTable(LutShape shape, float alpha, std::vector<std::uint16_t> halves)
      : shape_(shape), alpha_(alpha), halves_(std::move(halves)) {}

  LutShape shape_;
  float alpha_;
  std::vector<std::uint16_t> halves_;
};

/// Copies share one table.
using Lut = std::shared_ptr<const LutTable>;

struct LutParameters {
  std::int64_t levels = LutShape{}.levels, rows = LutShape{}.rows,
               resolution = LutShape{}.resolution;
  double alpha = 0.5;        // of the Beckmann lobe that the rows average to
  double lobe_width = 0.02;  // of one Gaussian, in slope
  std::uint32_t seed = 0;
};

/// The preset is the recipe: "balanced", or "chermain2020", which by default gives the published
/// table.
Lut bake_lut(const std::string& preset = "balanced", const Device& device = {},
             const LutParameters& parameters = {});

/// The balanced table, baked on the CPU at the first call.
const Lut& default_lut();

/// `values` is (levels, rows, resolution) in C order. They are rounded to half precision.
Lut make_lut(const Shape& shape, std::span<const float> values,
             float alpha = static_cast<float>(LutParameters{}.alpha));

/// Throws if no LUT may have this shape, so that a reader can refuse before it reads.
void check_lut_shape(const Shape& shape);

}  // namespace glintkit
