// The words that lobes, materials and scenes are described in. docs/materials.md defines them.
#pragma once

#include <array>
#include <cstdint>

namespace glintkit {

/// Linear, with the primaries of sRGB.
using Rgb = std::array<double, 3>;

/// What a bare lobe gives: its distribution of normals D, or its BRDF.
enum class Quantity : std::uint8_t { ndf, brdf };
/// What a material gives. The pdf is that of its sampler.
enum class Reflection : std::uint8_t { brdf, ndf, pdf };

/// How a material's parameters give its diffuse colour and its specular reflectance.
enum class Workflow : std::uint8_t {
  default_lit,
  cook_torrance,
  paint,  // both are given outright, and the lobe has no Fresnel term
  lobe    // a bare lobe, whose colour is its F0
};

/// The smooth distributions of normals.
enum class Distribution : std::uint8_t { ggx, beckmann, fuzz };
enum class Masking : std::uint8_t { smith, smith_approximate, schlick_ggx, v_cavity };

enum class Solid : std::uint8_t { sphere, plane };

}  // namespace glintkit
