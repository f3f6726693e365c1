#pragma once

#include "lobes/glint/lut_view.h"
#include "model/microfacet/alpha.h"
#include "model/microfacet/directions.h"

namespace glintkit::detail {

/// Pyramid levels above this one are smooth.
inline constexpr float last_glint_level = 20;

/// The parameters of the glint distribution of Chermain et al. 2020, as the kernels take them.
struct GlintModel {
  LutView lut;
  Alpha alpha;
  float log_density;
  float density_spread;
  float relative_area;
  float max_anisotropy;
  std::uint32_t seed;     // added to every cell's seed
  float correlation = 0;  // of the two slopes
  float least_aspect = 1 / max_anisotropy;
  float unit_level = lut.top_level;     // that a footprint of one UV unit selects
  float last_level = last_glint_level;  // with glints
  float decorrelation = 1 / sqrt(1 - square(correlation));
};

/// The same with the parameters that a map may give, which hide the model's own. Whatever reads
/// those is a template over the two types.
template <class Real>
struct MappedGlint : GlintModel {
  AlphaOf<Real> alpha;
  Real log_density, relative_area;
};

}  // namespace glintkit::detail
