// What may differ from sample to sample.
//
// A Source of fields has `bool has(Field)`, and `void read(Field, Real* values, int count)`.
#pragma once

#include "model/footprint.h"

namespace glintkit {

enum class Field : std::uint8_t {
  // A material's parameters
  alpha_x,
  alpha_y,
  direction_deg,
  base_color,
  metallic,
  specular,
  lobe_color,
  log_density,
  relative_area,
  sparkle_tint,
  fuzz,
  fuzz_color,
  fuzz_alpha,
  coat,
  coat_alpha,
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
  rest,
  gain,
  ndf,
  count
};

inline constexpr int parameter_count = static_cast<int>(Field::light);

struct NoFields {
  GLINTKIT_INLINE static bool has(Field /*field*/) { return false; }
  template <class Real>
  GLINTKIT_INLINE static void read(Field /*field*/, Real* values, int count) {
    for (int c = 0; c < count; ++c) {
      values[c] = 0.0F;
    }
  }
};

template <class Real, class Source>
GLINTKIT_INLINE Real read_number(const Source& source, Field field) {
  Real value;
  source.read(field, &value, 1);
  return value;
}

template <class Real, class Source>
GLINTKIT_INLINE Vec2<Real> read_pair(const Source& source, Field field) {
  Real values[2];
  source.read(field, values, 2);
  return {values[0], values[1]};
}

template <class Real, class Source>
GLINTKIT_INLINE Vec3<Real> read_vector(const Source& source, Field field) {
  Real values[3];
  source.read(field, values, 3);
  return {values[0], values[1], values[2]};
}

template <class Real, class Source>
GLINTKIT_INLINE Footprint<Real> read_matrix(const Source& source, Field field) {
  Real values[4];
  source.read(field, values, 4);
  return {{values[0], values[1]}, {values[2], values[3]}};
}

}  // namespace glintkit
