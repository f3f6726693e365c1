// The glint lobe of Chermain et al. 2020. docs/model.md defines its parameters.
#pragma once

#include <glintkit/lobe.h>
#include <glintkit/lut.h>

#include <limits>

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

class Glint : public Lobe {
 public:
  explicit Glint(const GlintParameters& parameters, Lut lut = default_lut());

  const GlintParameters& parameters() const;
  const Lut& lut() const;
};

namespace detail {
struct GlintModel;
}

/// For a CUDA kernel of your own: see glint.cuh. Its LUT stays on that GPU while `glint` lives.
detail::GlintModel model_on_gpu(const Glint& glint, int gpu = 0);

}  // namespace glintkit
