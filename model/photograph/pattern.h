// A texture that flakes did not make, such as that of cloth, wood or stone: value noise.
#pragma once

#include "model/math/floor.h"
#include "model/math/random.h"
#include "model/microfacet/tint.h"

namespace glintkit::detail {

struct Pattern {
  static constexpr int octaves = 6;
  static constexpr float finest_px = 1.3F;  // a lattice that does not line up with the pixels

  float amplitudes[octaves];

  /// They fall as a Gaussian of this breadth about the peak octave, and their squares sum to 1.
  Pattern(float peak, float breadth) {
    float total = 0;
    for (int n = 0; n < octaves; ++n) {
      amplitudes[n] = std::exp(-0.5F * square((static_cast<float>(n) - peak) / breadth));
      total += square(amplitudes[n]);
    }
    for (float& amplitude : amplitudes) {
      amplitude /= std::sqrt(total);
    }
  }

  /// With a mean of 0 and a variance of about 1, in lightness and in both coordinates of hue.
  template <class Real>
  GLINTKIT_INLINE HuedNdf<Real> at(const Vec2<Real>& pixel, std::uint32_t key,
                                   bool with_hues) const {
    constexpr float unit_variance = 2.6F;  // for uniform values, blended bilinearly
    HuedNdf<Real> sum{0.0F, {0.0F, 0.0F}};
    for (int n = 0; n < octaves; ++n) {
      const Vec2<Real> place = pixel * Real(1 / (finest_px * static_cast<float>(1 << n)));
      const Floor<Real> s(place.x), t(place.y);
      const Vec2<Real> within{place.x - s.value(), place.y - t.value()};
      for (std::uint32_t corner = 0; corner < 4; ++corner) {
        const std::uint32_t right = corner & 1U, down = corner >> 1U;
        const Bits<Real> word =
            scramble(s.bits() + ((t.bits() + down) << 16U) + (key * (2 * n + 1) + right));
        const Real weight = (right != 0 ? within.x : 1.0F - within.x) *
                            (down != 0 ? within.y : 1.0F - within.y) *
                            (unit_variance * amplitudes[n]);
        sum.plain = sum.plain + weight * signed_fraction<Real>(word);
        if (with_hues) {
          sum.hued = {sum.hued.x + weight * signed_fraction<Real>(word * 0x297A2D39U),
                      sum.hued.y + weight * signed_fraction<Real>(word * 0x846CA68BU)};
        }
      }
    }
    return sum;
  }
};

}  // namespace glintkit::detail
