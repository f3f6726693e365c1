// Reads what may differ from sample to sample.
//
// A Source of fields has `bool has(Field)`, and `void read(Field, Real* values, int count)`.
#pragma once

#include "model/material/material_model.h"

namespace glintkit::detail {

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

/// A material's parameters at one sample: from a map where the source has one, and else constant.
template <class Real, class Source>
struct ParameterReader {
  const MaterialModel& model;
  const Source& source;
  Real taint = 0.0F;  // NaN once a map's value was out of range

  GLINTKIT_INLINE float constant(Field field) const { return model[field].value[0]; }
  /// False if it is zero for every sample.
  GLINTKIT_INLINE bool is_used(Field field) const {
    return source.has(field) || constant(field) != 0;
  }

  GLINTKIT_INLINE Real number(Field field) {
    return source.has(field) ? checked(model[field], read_number<Real>(source, field))
                             : Real(constant(field));
  }

  GLINTKIT_INLINE Real width(Field field) {
    const Real given = number(field);
    return max(model[field].is_root ? square(given) : given, alpha_floor);
  }

  GLINTKIT_INLINE Vec3<Real> vector(Field field) {
    const Setting& setting = model[field];
    if (!source.has(field)) {
      return in_lanes<Real>(setting.vector());
    }
    const Vec3<Real> given = read_vector<Real>(source, field);
    return {checked(setting, given.x), checked(setting, given.y), checked(setting, given.z)};
  }

  GLINTKIT_INLINE Real checked(const Setting& setting, Real value) {
    const Mask<Real> in_range = value >= setting.low && value <= setting.high;
    taint = select(in_range, taint, not_a_number);
    return select(in_range, value, setting.value[0]);
  }
};

}  // namespace glintkit::detail
