// Whole materials, and bare lobes with all their options. docs/materials.md defines the terms.
#pragma once

#include <glintkit/lobe.h>

#include <map>
#include <optional>

namespace glintkit {

namespace detail {
struct MaterialDefinition;
}

/// To change one that the workflow does not take is an error.
struct MaterialParameters {
  Workflow workflow = Workflow::default_lit;
  Rgb base_color{0.5, 0.5, 0.5};
  double metallic = 0;
  double specular = 0.5;           // of default lit; Cook-Torrance holds it at 0.5
  std::optional<Rgb> flake_color;  // the lobe's F0; a paint's is 0.5 by default
  Rgb lobe_color{1, 1, 1};         // a bare lobe's F0
  bool is_monochrome = false;      // the BRDF is then its red channel alone

  Distribution distribution = Distribution::ggx;
  double alpha_x = 0.25, alpha_y = alpha_x;
  std::optional<Masking> masking;  // by default, the workflow's own
  std::optional<Lobe> glint;       // such as a Glint; it takes the place of those four
  double direction_deg = 0;        // of alpha_x, anticlockwise from x
  double sparkle_tint = 0;
  bool energy_compensation = false;

  double fuzz = 0;
  Rgb fuzz_color{1, 1, 1};
  double fuzz_alpha = 0.25;

  double coat = 0;
  double coat_alpha = 0.01;
  double coat_index = 1.5;
  Rgb coat_color{1, 1, 1};
  double coat_shading = 0;  // of a paint

  double occlusion = 1;
};

/// A call's inputs: `light`, `view`, `uv` and `footprint` as in GlintArrays, `slope_footprint`
/// (..., 2, 2) and `random` (..., 3). Any other name is a map, which gives a parameter for each
/// sample. They all broadcast. A sample whose parameter is out of range gives NaN.
using NamedArrays = std::map<std::string, ArrayView>;

class Material {
 public:
  explicit Material(const MaterialParameters& parameters);

  /// The BRDF has a last axis of 3. Glints need `uv` and `footprint`, and are filtered if
  /// `slope_footprint` is there. The pdf is that of `sample`, over the sphere of lights.
  Evaluation list(Reflection quantity, const NamedArrays& arrays) const;

  /// Every combination, shaped as for Glint, or (lights, views) without `uv` and `footprint`.
  /// Maps broadcast against `uv`.
  Evaluation grid(Reflection quantity, const NamedArrays& arrays) const;

  /// A light (..., 3) for each `view` and `random`, from one of the material's lobes. Zero if there
  /// is none.
  Evaluation sample(const NamedArrays& arrays) const;

  /// The specular lobe's masking of `view`.
  Evaluation g1(const NamedArrays& arrays) const;

  /// (..., 2): the specular lobe's albedo from `view` is F0 times the first plus F90 times the
  /// second.
  Evaluation split_albedo(const NamedArrays& arrays, int samples = 4096) const;

  /// (..., 5) for a Glint's `uv` and `footprint`: the pyramid level, the cells visited, and the
  /// finer level's filter ellipse in UV, as its two radii and the longer one's angle in degrees.
  Evaluation diagnose(const NamedArrays& arrays) const;

  const MaterialParameters& parameters() const;
  bool has_glints() const;

  const detail::MaterialDefinition* operator->() const { return definition_.get(); }

 private:
  std::shared_ptr<const detail::MaterialDefinition> definition_;
};

}  // namespace glintkit
