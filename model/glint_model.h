#pragma once

#include "model/lut_view.h"
#include "model/smooth_lobes.h"

namespace glintkit {

/// The parameters of the glint distribution of Chermain et al. 2020, as the kernels take them.
struct GlintModel {
  LutView lut;
  Alpha alpha;
  float log_density;
  float density_spread;
  float relative_area;
  float max_anisotropy;
  std::uint32_t seed;  // added to every cell's seed
  float least_aspect = 1 / max_anisotropy;
};

/// Pyramid levels above this one are smooth.
inline constexpr float last_glint_level = 20;

}  // namespace glintkit
