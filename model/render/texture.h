#pragma once

#include "model/math/vector.h"

namespace glintkit::detail {

/// Floats as (height, width, channels), read bilinearly.
struct TextureView {
  const std::uint32_t* texels;
  float width, height;
  std::uint32_t channels;

  /// `place` runs from 0 to 1 rightwards and downwards, and repeats.
  template <class Real>
  GLINTKIT_INLINE void read(const Vec2<Real>& place, Real* values, int count) const {
    const Span<Real> across(place.x, width);
    const Span<Real> down(place.y, height);
    const auto pitch = static_cast<std::uint32_t>(width) * channels;
    const auto step = static_cast<float>(channels);
    for (int c = 0; c < count; ++c) {
      const auto row = [&](Real y) {
        const Bits<Real> start = to_bits(y) * pitch + static_cast<std::uint32_t>(c);
        return mix(gather_float(texels, start, across.first * step),
                   gather_float(texels, start, across.second * step), across.blend);
      };
      values[c] = mix(row(down.first), row(down.second), down.blend);
    }
  }

 private:
  template <class Real>
  struct Span {
    Real first, second, blend;

    GLINTKIT_INLINE Span(Real place, float size) {
      const Real position = clamp(fraction_of(place), 0.0F, 1.0F) * size - 0.5F;
      const Real left = floor(position);
      first = select(left < 0.0F, Real(size - 1), left);
      second = select(left < size - 1, left + 1.0F, 0.0F);
      blend = position - left;
    }
  };
};

}  // namespace glintkit::detail
