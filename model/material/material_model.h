// A material as the kernels take it, but for its distribution of normals.
#pragma once

#include "model/material/albedo_table.h"
#include "model/material/parameters.h"

namespace glintkit::detail {

/// A parameter's value where no map gives it, and what a map may hold.
struct Setting {
  float value[3];
  float low, high;
  bool is_root;  // the map holds roughness, and not alpha

  GLINTKIT_INLINE Vec3<float> vector() const { return {value[0], value[1], value[2]}; }
};

struct MaterialModel {
  Workflow workflow;
  Masking masking;
  bool has_fresnel;  // if not, F90 is F0
  float coat_f0;     // from coat_index
  Setting settings[parameter_count];
  AlbedoTable albedo;  // empty without energy compensation

  GLINTKIT_INLINE const Setting& operator[](Field field) const {
    return settings[static_cast<int>(field)];
  }
  Setting& operator[](Field field) { return settings[static_cast<int>(field)]; }
};

}  // namespace glintkit::detail
