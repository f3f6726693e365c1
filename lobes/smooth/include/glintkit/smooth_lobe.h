// The GGX and Beckmann lobes.
#pragma once

#include <glintkit/lobe.h>

namespace glintkit {

class SmoothLobe {
 public:
  /// `f0` is Schlick's reflectance at normal incidence: one value, or three for an RGB BRDF.
  SmoothLobe(Distribution distribution, double alpha_x, double alpha_y,
             std::vector<double> f0 = {1});

  /// light and view are (..., 3), and broadcast. An RGB BRDF adds a last axis of 3.
  Evaluation list(Quantity quantity, const ArrayView& light, const ArrayView& view) const;

  /// Every combination, as (lights, views).
  Evaluation grid(Quantity quantity, ArrayView lights, const ArrayView& views) const;

 private:
  Lobe lobe_;
  std::vector<double> f0_;
};

}  // namespace glintkit
