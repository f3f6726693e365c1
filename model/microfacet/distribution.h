// The one interface to a distribution of normals. Materials, renders, streams and fits use only
// this, and each folder of lobes/ implements it.
#pragma once

#include <concepts>

#include "model/microfacet/alpha.h"
#include "model/microfacet/microfacets.h"
#include "model/microfacet/tint.h"

namespace glintkit::detail {

/// The most parameters, beside its alphas, that a distribution may take from maps.
inline constexpr int most_lobe_parameters = 6;

/// What D depends on, beside the directions.
template <class Real>
struct NdfOptions {
  bool with_hues = false;
  const Footprint<Real>* slope_footprint = nullptr;  // the slope's screen derivatives, or null
  Real light_radius_deg = 0.0F;                      // only for a patch that TakesLightSize
};

/// A distribution under one pixel's footprint.
template <class Patch, class Real>
concept DistributionPatch = requires(const Patch patch, Directions<Real> d, Vec3<Real> v) {
  { patch.ndf(d, NdfOptions<Real>{}) } -> std::same_as<HuedNdf<Real>>;
  // NaN if the UV or the footprint is not finite, and else zero.
  { patch.taint() } -> std::same_as<Real>;
  // A cheap test. Where it fails, a renderer takes D for zero.
  { patch.may_reflect(d) } -> std::same_as<Mask<Real>>;
  // `sampler()` is whatever is worth finding once for many samples. `sample` takes a view and three
  // random numbers, and gives a light or the zero vector. `pdf` takes the plain D there.
  { patch.sample(patch.sampler(), v, v) } -> std::same_as<Vec3<Real>>;
  { patch.pdf(patch.sampler(), d, Real{}) } -> std::same_as<Real>;
};

/// Optional. `factor` is D over its mean, under a light of any size. With it, a renderer integrates
/// the mean lobe over a light, and need not find every sparkle that the light makes.
template <class Patch, class Real>
concept TakesLightSize = requires(const Patch patch, Directions<Real> d) {
  { patch.factor(d, NdfOptions<Real>{}) } -> std::same_as<HuedNdf<Real>>;
};

/// A distribution's constants and tables, which kernels take by value. `Reader` is a
/// ParameterReader, which gives the parameters that a map may set.
template <class Normals, class Real, class Reader>
concept NormalDistribution =
    requires(const Normals normals, Reader reader, AlphaOf<Real> alpha, Vec2<Real> uv,
             Footprint<Real> footprint, Directions<Real> d) {
      // Whether D varies with the UV. If not, callers need give no UV or footprint.
      { Normals::has_glints } -> std::convertible_to<bool>;
      // With no maps: D, or the BRDF with F = 1.
      { normals.value(Quantity::ndf, uv, footprint, d) } -> std::same_as<Real>;
      // With one sample's own parameters: the mean over UV, as the Slopes of Microfacets; ...
      normals.at(alpha, reader).mean();
      // ... its integral, which is 1 unless part of the surface has no microfacets; ...
      { normals.at(alpha, reader).coverage() } -> std::convertible_to<Real>;
      // ... and the distribution under a footprint.
      { normals.at(alpha, reader).patch(uv, footprint) } -> DistributionPatch<Real>;
    };

/// Optional, for a fit to draw it. `textured_ndf` is D with no maps, scaled to a coverage of 1.
template <class Normals>
concept Fittable = requires(const Normals normals, Vec2<float> uv, Footprint<float> footprint,
                            Directions<float> d, NdfOptions<float> options) {
  { normals.textured_ndf(uv, footprint, d, options) } -> std::same_as<HuedNdf<float>>;
};

}  // namespace glintkit::detail
