// A material as the kernels take it.
#pragma once

#include "model/albedo_table.h"
#include "model/base_layer.h"
#include "model/fields.h"
#include "model/glint_patch.h"

namespace glintkit {

/// A parameter's value where no map gives it, and what a map may hold.
struct Setting {
  float value[3];
  float low, high;
  bool is_root;  // the map holds roughness, and not alpha
};

struct MaterialModel {
  Workflow workflow;
  Distribution distribution;
  Masking masking;
  Setting settings[parameter_count];
  float coat_f0;
  Vec3<float> coat_color;
  float coat_shading;  // of a paint; any other coat shades by its own weight
  AlbedoTable albedo;  // empty without energy compensation
  GlintModel glint;    // if there are glints
  GlintExtras extras;

  GLINTKIT_INLINE const Setting& operator[](Field field) const {
    return settings[static_cast<int>(field)];
  }
};

}  // namespace glintkit
