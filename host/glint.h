// The glint lobe.
#pragma once

#include <limits>

#include "host/evaluation.h"
#include "host/lut.h"

namespace glintkit {

struct GlintParameters {
  double alpha_x = 0.3, alpha_y = alpha_x;  // Beckmann
  double log_density = 20;                  // natural log of microfacets per unit UV area
  double relative_area = 1;                 // the share of cells that hold microfacets
  double max_anisotropy = 4;                // of a footprint
  double density_spread = 2;                // between cells, in LUT levels
  std::uint32_t seed = 0;                   // of the pattern; 0 is the published one
  double correlation = 0;                   // of the two slopes
  double slope_kernel = 0.5;                // the slope filter's size, in pixels
  double level_bias = 0;                    // pyramid levels towards coarser cells
  /// Beyond this footprint, in UV units, glints fade to the smooth lobe.
  double fade_footprint = std::numeric_limits<double>::infinity();
};

/// uv is (..., 2), footprint (..., 2, 2) with rows duv/dx and duv/dy, light and view (..., 3).
struct GlintArrays {
  ArrayView uv, footprint, light, view;
};

struct CheckedGrid {
  GridAxes axes;
  Shape shape;
  double core_seconds;  // for a sample
};

CheckedGrid checked_grid(const GlintArrays& arrays);

class Glint {
 public:
  explicit Glint(const GlintParameters& parameters, Lut lut = default_lut());

  /// The arrays broadcast against each other.
  Evaluation list(Quantity quantity, const GlintArrays& arrays) const;

  /// Every combination. The shape is uv's leading axes, then (footprints, lights, views).
  Evaluation grid(Quantity quantity, const GlintArrays& arrays) const;

  /// Statistics of that grid over UV, in bounded memory. `edges` bound the histogram's bins.
  GridSummary summarize(Quantity quantity, const GlintArrays& arrays,
                        std::span<const float> edges = {}, const Device& device = {},
                        const Progress& progress = {}) const;

  const GlintParameters& parameters() const { return parameters_; }
  const Lut& lut() const { return lut_; }
  const GlintModel& model() const { return model_; }

 private:
  GlintParameters parameters_;
  Lut lut_;
  GlintModel model_;
};

}  // namespace glintkit
