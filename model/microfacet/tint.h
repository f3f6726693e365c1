// Sparkles that each have a colour of their own.
#pragma once

#include "model/math/vector.h"

namespace glintkit::detail {

inline constexpr float red_luminance = 0.2126F, green_luminance = 0.7152F, blue_luminance = 0.0722F;

template <class Real>
GLINTKIT_INLINE Real luminance(const Vec3<Real>& rgb) {
  return red_luminance * rgb.x + green_luminance * rgb.y + blue_luminance * rgb.z;
}

/// Each sparkle has a hue: a point on the unit circle. It scales a channel by 1 + tint . hue, which
/// keeps the mean for a tint no longer than 1.
template <class Real>
struct Tints {
  Vec2<Real> red, green, blue;
};

/// Green makes up for red and blue, so that each sparkle keeps its luminance, as far as there is
/// green enough.
template <class Real>
GLINTKIT_INLINE Tints<Real> tints_of(const Vec3<Real>& color, Real strength) {
  const Vec2<Real> others{red_luminance * color.x, blue_luminance * color.z};
  const Real green = max(max(green_luminance * color.y, others.x + others.y), 1e-6F);
  return {{strength, 0.0F}, others * (-strength / green), {0.0F, strength}};
}

/// D, and the same with each sparkle weighted by its hue.
template <class Real>
struct HuedNdf {
  Real plain;
  Vec2<Real> hued;

  GLINTKIT_INLINE HuedNdf operator*(Real scale) const { return {plain * scale, hued * scale}; }
  GLINTKIT_INLINE HuedNdf operator+(const HuedNdf& other) const {
    return {plain + other.plain, {hued.x + other.hued.x, hued.y + other.hued.y}};
  }

  /// Rounding may take it below zero. The second term keeps a NaN.
  GLINTKIT_INLINE Real channel(const Vec2<Real>& tint) const {
    return max(plain + dot(tint, hued), 0.0F) + 0.0F * plain;
  }

  GLINTKIT_INLINE Vec3<Real> rgb(const Tints<Real>& tints) const {
    return {channel(tints.red), channel(tints.green), channel(tints.blue)};
  }
};

}  // namespace glintkit::detail
