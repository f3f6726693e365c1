// Grain: the flakes that are too many to draw one by one, as smooth noise with their variance.
//
// Each vertex of a triangular lattice holds a wave over the half vector, with a random phase and
// wave vector. A deviate z of mean 0 and variance 1 blends the three nearest on each of
// two lattices, an octave apart. Grain is (a + b z)^2 with a^2 + b^2 = 1: never negative, and of
// mean 1.
#pragma once

#include "lobes/flakes/pixel.h"
#include "lobes/flakes/population.h"
#include "model/microfacet/tint.h"

namespace glintkit::detail {

/// The two lattices for one pixel's size.
template <class Real>
struct GrainScale {
  /// A UV's lattice coordinates are (15 u + 4 v, 4 u + 15 v) over a power of two. That lattice is
  /// within 0.1 degrees of equilateral, does not line up with pixels, and loses no precision.
  static constexpr std::uint32_t along = 15, across = 4;
  static constexpr float vertices_per_square = along * along - across * across;
  /// The area that the pixel's filter correlates over, for a pixel of area 1: 5 pi / 9.
  static constexpr float filter_area = 1.745F;

  Octave<Real> octave;  // of the side of that square
  Real area;  // that neighbouring pixels' deviates are correlated over, in the pixel's unit

  /// The deviate is correlated over twice a vertex's area, which is set to the filter's own.
  GLINTKIT_INLINE explicit GrainScale(const PixelEllipse<Real>& pixel)
      : GrainScale(pixel, sqrt(pixel.blurred2(pixel.major2)), sqrt(pixel.blurred2(pixel.minor2))) {}

  GLINTKIT_INLINE Real weight(int step) const {
    return step == 0 ? 2.0F - octave.ratio : octave.ratio - 1.0F;
  }

 private:
  GLINTKIT_INLINE GrainScale(const PixelEllipse<Real>& pixel, Real major, Real minor)
      : GrainScale(pixel.unit, major, minor, sqrt(filter_area * major * minor / pixel.shortening)) {
  }

  GLINTKIT_INLINE GrainScale(Real unit, Real major, Real minor, Real length)
      : octave(length * unit * std::sqrt(vertices_per_square / 2)) {
    // Pixels that lie further apart than a lattice's correlation length are simply unrelated.
    const Real finer = length / octave.ratio;
    const auto seen = [&](Real own) { return max(own, major) * max(own, minor); };
    const Real fine2 = square(weight(0)), coarse2 = square(weight(1));
    area = (fine2 * seen(finer) + coarse2 * seen(2.0F * finer)) / (fine2 + coarse2);
  }
};

/// (a, b), for grain with this variance over many pixels.
template <class Real>
struct GrainContrast {
  /// The variance is 4 b^2 - 3 b^4. A normal z gives 2 for that 3, but ours has shorter tails, and
  /// z^2 is correlated over less than z.
  static constexpr float fourth = 3;
  static constexpr float most_variance = 1.3F;

  Real a, b;

  GLINTKIT_INLINE explicit GrainContrast(Real variance) {
    const Real b2 = variance / (2.0F + sqrt(4.0F - fourth * variance));
    a = sqrt(1.0F - b2);
    b = sqrt(b2);
  }
};

/// The six waves that reach one UV. They do not depend on the half vector.
template <class Real>
class GrainPoint {
 public:
  GrainPoint() = default;

  GLINTKIT_INLINE GrainPoint(const GrainScale<Real>& scale, const Vec2<Real>& uv,
                             std::uint32_t seed) {
    using Scale = GrainScale<Real>;
    using Hash = LatticeHash<Real>;
    Real total2 = 0.0F;
    GLINTKIT_UNROLL
    for (int step = 0; step < 2; ++step) {
      const Vec2<Real> scaled = uv * (scale.octave.per_lower * (step == 0 ? 1.0F : 0.5F));
      const Nearest u(scaled.x), v(scaled.y);
      const Vec2<Real> rest{scaled.x - u.value(), scaled.y - v.value()};
      constexpr auto along = static_cast<float>(Scale::along),
                     across = static_cast<float>(Scale::across);
      const Vec2<Real> skewed{along * rest.x + across * rest.y, across * rest.x + along * rest.y};
      const Nearest s(skewed.x - 0.5F), t(skewed.y - 0.5F);
      const Vec2<Real> within{skewed.x - s.value(), skewed.y - t.value()};
      const Hash hash(
          scale.octave.salt(~seed, step),
          u.offset_bits() * Scale::along + v.offset_bits() * Scale::across + s.offset_bits(),
          u.offset_bits() * Scale::across + v.offset_bits() * Scale::along + t.offset_bits());
      const Bits<Real> corners[] = {
          0U, select(within.x > within.y, Bits<Real>(Hash::along_s), Bits<Real>(Hash::along_t)),
          Hash::along_s + Hash::along_t};
      const Real high = max(within.x, within.y), low = min(within.x, within.y);
      const Real shares[] = {1.0F - high, high - low, low};
      GLINTKIT_UNROLL
      for (int n = 0; n < 3; ++n) {
        const Bits<Real> rough = hash.after(corners[n]);
        const Bits<Real> word = words_[3 * step + n] = rough ^ (rough >> 16U);
        const Real weight = shares[n] * scale.weight(step);
        total2 = total2 + square(weight);
        waves_[3 * step + n] = {weight, number_of<1, Real>(word) * 0x1p-32F,
                                number_of<2, Real>(word), number_of<4, Real>(word)};
      }
    }
    // `wave` has a mean square of 8/15. So z's, over the half vector, is 1 at every UV, and many
    // lights leave no mottle.
    gain_ = inverse_sqrt(total2 * (8 / 15.0F));
  }

  /// `half` is in angular cells. This point may be a scalar one that meets a pack of half vectors.
  template <class Lanes>
  GLINTKIT_INLINE HuedNdf<Lanes> at(const Vec2<Lanes>& half, const GrainContrast<Lanes>& contrast,
                                    bool with_hues) const {
    // Waves up to this many turns to the cell change as fast with h as the flakes' bump does.
    const Vec2<Lanes> turns = half * Lanes(1.006F * 0x1p-31F);
    Lanes sum = 0.0F;
    Vec2<Lanes> hued{0.0F, 0.0F};
    GLINTKIT_UNROLL
    for (int n = 0; n < 6; ++n) {
      const Wave own = waves_[n];
      const Lanes value =
          own.amplitude * wave<Lanes>(own.phase + own.x * turns.x + own.y * turns.y);
      sum = sum + value;
      if (with_hues) {
        const Vec2<Real> hue = hue_of<Real>(words_[n]);
        hued = {hued.x + value * hue.x, hued.y + value * hue.y};
      }
    }
    const Lanes b = contrast.b * gain_;
    // The flakes' hues add at random, so their sum goes as the root of the light.
    const Lanes root = abs(contrast.a + b * sum);
    const auto colored = [&](Lanes own) { return root * clamp(2.0F * b * own, -root, root); };
    return {square(root), {colored(hued.x), colored(hued.y)}};
  }

 private:
  struct alignas(4 * sizeof(float)) alignas(Real) Wave {
    Real amplitude, phase, x, y;
  };

  Wave waves_[6];
  Bits<Real> words_[6];
  Real gain_;
};

}  // namespace glintkit::detail
