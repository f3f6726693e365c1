// The table of a material's parameters. Checks, maps, Python's classes, files, help text, the
// choice of kernel and what an exporter must handle all follow from it. Defaults are
// MaterialParameters' own.
#pragma once

#include <glintkit/material.h>

#include <variant>

#include "model/microfacet/distribution.h"

namespace glintkit::detail {

/// What a kernel may read for a sample.
enum class Field : std::uint8_t {
  // The specular lobe's parameters
  alpha_x,
  alpha_y,
  first_of_lobe,
  // The material's
  base_color = first_of_lobe + most_lobe_parameters,
  metallic,
  specular,
  flake_color,
  lobe_color,
  direction_deg,
  sparkle_tint,
  energy_compensation,
  fuzz,
  fuzz_color,
  fuzz_alpha,
  coat,
  coat_alpha,
  coat_index,
  coat_color,
  coat_shading,
  normal,
  occlusion,
  // What a call is evaluated at
  light,
  view,
  uv,
  footprint,
  slope_footprint,
  random,
  pixel_x,
  pixel_y,
  // What one pass leaves to the next
  other_lobes,
  ndf_weight,
  ndf,
  none
};

inline constexpr int parameter_count = static_cast<int>(Field::light);

/// The field of a distribution's own parameter.
GLINTKIT_INLINE constexpr Field lobe_field(int number) {
  return static_cast<Field>(static_cast<int>(Field::first_of_lobe) + number);
}

/// How deep into the BRDF a parameter reaches. A fast path handles every parameter up to some
/// depth, and is taken only if the deeper ones are at their defaults.
enum class Reach : std::uint8_t {
  base,    // the BaseLayer's colours
  layers,  // anything but D
  look,    // D, but only through a GridLook
  normals  // D in any way
};

/// Bits: what takes a parameter. The first three are in the order of Workflow.
namespace takers {
inline constexpr unsigned default_lit = 1, cook_torrance = 2, paint = 4;
inline constexpr unsigned smooth_lobe = 8, fuzz_lobe = 16, glint_lobe = 32;
inline constexpr unsigned materials = default_lit | cook_torrance | paint;
inline constexpr unsigned all = materials | smooth_lobe | fuzz_lobe | glint_lobe;
}  // namespace takers

/// For any workflow but that of a bare lobe.
constexpr unsigned taker_of(Workflow workflow) { return 1U << static_cast<unsigned>(workflow); }

/// Bits: what sets a parameter apart.
namespace trait {
inline constexpr unsigned map = 1;        // it may differ from sample to sample
inline constexpr unsigned width = 2;      // an alpha, whose root may be given as a roughness
inline constexpr unsigned weight = 4;     // a paint's is relative to its photograph's white
inline constexpr unsigned above_low = 8;  // a constant must not be at the low end
inline constexpr unsigned needs_glints = 16;
inline constexpr unsigned shapes_mean = 32;  // a lobe's albedo depends on it, as on alpha
}  // namespace trait

struct ParameterSpec {
  const char* name;
  Field field;  // a pair's second number has the next
  double low, high;
  unsigned traits;
  const char* meaning;  // with its unit
  Reach reach = Reach::normals;
  unsigned takers = takers::all;
  const char* choices = "";  // the names of a whole number's values, with spaces between
};

/// A parameter, and the member of the struct `Given` that holds it. One that only a map can give
/// has its value there instead.
template <class Given>
struct ParameterRow {
  using Pair = std::array<double Given::*, 2>;
  std::variant<double Given::*, Rgb Given::*, Pair, bool Given::*, std::uint32_t Given::*,
               std::optional<Rgb> Given::*, Rgb>
      member;
  ParameterSpec spec;
};

inline constexpr double largest_weight = 1e6;

inline constexpr auto material_rows = [] {
  using P = MaterialParameters;
  using enum Field;
  using enum Reach;
  using namespace takers;
  using namespace trait;
  // clang-format off
  return std::to_array<ParameterRow<P>>({
    {&P::base_color, {"base_color", base_color, 0, 1, map | weight,
        "linear RGB albedo of the Lambertian base", base, materials}},
    {&P::metallic, {"metallic", metallic, 0, 1, map,
        "how far the base colour is the lobe's F0 and not diffuse", base, default_lit | cook_torrance}},
    {&P::specular, {"specular", specular, 0, 1, map,
        "a dielectric's F0, over 0.08", base, default_lit}},
    {&P::flake_color, {"flake_color", flake_color, 0, 1, map | weight,
        "linear RGB weight of the glint lobe", base, materials}},
    {&P::lobe_color, {"f0", lobe_color, 0, 1, map,
        "reflectance at normal incidence", base, smooth_lobe}},
    {&P::lobe_color, {"color", lobe_color, 0, 1, map,
        "linear RGB factor on the lobe", base, fuzz_lobe}},
    {&P::direction_deg, {"direction_deg", direction_deg, -720, 720, map,
        "degrees from tangent towards bitangent", look, all & ~fuzz_lobe}},
    {&P::sparkle_tint, {"sparkle_tint", sparkle_tint, 0, 1, map | needs_glints,
        "how far a sparkle's colour strays, 0 to 1", look, materials}},
    {&P::energy_compensation, {"energy_compensation", energy_compensation, 0, 1, 0,
        "whether light that bounces twice is added back", layers, all & ~fuzz_lobe}},
    {&P::fuzz, {"fuzz", fuzz, 0, 1, map,
        "weight of the sheen", layers, materials}},
    {&P::fuzz_color, {"fuzz_color", fuzz_color, 0, 1, map,
        "linear RGB factor on the sheen", layers, materials}},
    {&P::fuzz_alpha, {"fuzz_alpha", fuzz_alpha, 0, 1, map | width,
        "the sheen's width", layers, materials}},
    {&P::coat, {"coat", coat, 0, 1, map | weight,
        "weight of the coat's highlight", layers, materials}},
    {&P::coat_alpha, {"coat_alpha", coat_alpha, 0, 1, map | width,
        "GGX width", layers, materials}},
    {&P::coat_index, {"coat_index", coat_index, 1, 4, 0,
        "refractive index", layers, materials}},
    {&P::coat_color, {"coat_color", coat_color, 0, largest_weight, 0,
        "linear RGB factor on that highlight", layers, materials}},
    {&P::coat_shading, {"coat_shading", coat_shading, 0, 1, 0,
        "how far the coat dims the rest, 0 to 1", layers, paint}},
    {Rgb{0, 0, 1}, {"normal", normal, -largest_weight, largest_weight, map,
        "the shading normal, in the tangent frame"}},
    {&P::occlusion, {"occlusion", occlusion, 0, 1, map,
        "factor on the whole BRDF", layers, materials}},
  });
  // clang-format on
}();

}  // namespace glintkit::detail
