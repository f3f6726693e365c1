// Smooth lobes and materials whose only inputs are a light and a view. They have their own kernels,
// which run at the speed of memory.
#pragma once

#include <variant>

#include "model/material/base_layer.h"
#include "model/microfacet/beckmann.h"
#include "model/microfacet/ggx.h"

namespace glintkit::detail {

/// A smooth lobe as the kernels run it: one light and view in, one value for each channel out.
template <class Lobe, int Channels>
struct SmoothModel {
  static constexpr int channels = Channels;
  Lobe lobe;
  Quantity quantity;
  float f0[Channels];  // 1 for a distribution

  template <class Real>
  GLINTKIT_INLINE void evaluate(const Vec3<Real>& light, const Vec3<Real>& view,
                                Real (&result)[Channels]) const {
    const Directions<Real> d = directions(light, view);
    const Real value = lobe_value(lobe, quantity, d);
    for (int c = 0; c < Channels; ++c) {
      result[c] = value * schlick_fresnel(f0[c], d.l_dot_h);
    }
  }
};

/// A GGX material with no options and nothing on top.
template <Workflow Kind>
struct BareModel {
  static constexpr int channels = 3;
  Ggx ggx;
  BaseLayer<float> given;

  template <class Real>
  GLINTKIT_INLINE void evaluate(const Vec3<Real>& light, const Vec3<Real>& view,
                                Real (&result)[channels]) const {
    const Microfacets<Ggx, Real> lobe{ggx, own_masking(Kind)};
    const BaseLayer<Real> base{Kind, lobe.masking, in_lanes<Real>(given.diffuse),
                               in_lanes<Real>(given.f0), in_lanes<Real>(given.f90)};
    Directions<Real> d = directions(light, view);
    d.v = base.as_shaded(d.v);
    const Vec3<Real> value = base.terms(d, lobe.visibility(d), false).brdf(grey(lobe.ndf(d)));
    put(select(d.l.z > 0.0F && d.v.z > 0.0F, value, grey<Real>(0.0F)) + grey(d.taint), result);
  }
};

using AnySmoothModel =
    std::variant<SmoothModel<Ggx, 1>, SmoothModel<Ggx, 3>, SmoothModel<Beckmann, 1>,
                 SmoothModel<Beckmann, 3>, BareModel<Workflow::default_lit>,
                 BareModel<Workflow::cook_torrance>>;

inline int channel_count(const AnySmoothModel& model) {
  return std::visit([](const auto& chosen) { return chosen.channels; }, model);
}

}  // namespace glintkit::detail
