// What is the same for all of a material's flakes: their sizes, their outlines and their seed.
#pragma once

#include "model/math/floor.h"
#include "model/math/random.h"
#include "model/math/vector.h"

namespace glintkit::detail {

/// Sizes follow a generalised Pareto law of mean 1. The flake of rank t in [0, 1] has the size
/// gain (t'^-xi - 1), where t' is t raised to run from `least_rank` to 1. So a size goes to zero as
/// its rank reaches 1, and flakes come and go without a jump.
struct SizeLaw {
  /// It bounds the largest size, so that any spread can be had, and shows in an image.
  static constexpr float least_rank = 1e-4F;

  float xi, gain;
  float mean_square;  // 1 + size_spread^2
  float largest;

  /// Zero beyond t' = 1.
  template <class Real>
  GLINTKIT_INLINE Real size(Real raised_rank) const {
    return max(exp2(log2(raised_rank) * -xi) * gain - gain, 0.0F);
  }
};

/// A flake is a disc, or a hexagon whose sides lie at random distances from its middle.
struct Outline {
  /// A flake's area follows its size up to this size. Beyond it, its brightness does.
  static constexpr float largest_area = 4;

  bool has_corners;
  float irregularity;  // how far those distances stray from 1
  float reach;         // a flake adds at most this many of its radii to a pixel's reach
};

struct Population {
  SizeLaw sizes;
  Outline outline;
  std::uint32_t seed;  // well mixed
};

/// Random words for the points of a square lattice. Each of a word's multiples by an odd constant
/// serves as another random number.
template <class Real>
class LatticeHash {
 public:
  /// The sum s along_s + t along_t first repeats about 65,536 steps away.
  static constexpr std::uint32_t along_s = 0x9E3779B1U, along_t = along_s * 65537U;

  /// `salt` tells lattices apart.
  GLINTKIT_INLINE LatticeHash(Bits<Real> salt, Bits<Real> s, Bits<Real> t)
      : salt_(salt), origin_(salt + s * along_s + t * along_t) {}

  GLINTKIT_INLINE Bits<Real> after(Bits<Real> steps) const {
    const Bits<Real> key = origin_ + steps;
    return (key ^ (key >> 15U) ^ salt_) * 0x2C1B3C6DU;
  }
  GLINTKIT_INLINE Bits<Real> at(int s, int t) const {
    return after(static_cast<std::uint32_t>(s) * along_s + static_cast<std::uint32_t>(t) * along_t);
  }

 private:
  Bits<Real> salt_, origin_;
};

/// Number N of a word, from -2^31 to 2^31.
template <int N, class Real>
GLINTKIT_INLINE Real number_of(Bits<Real> word) {
  constexpr std::uint32_t factors[] = {0x85EBCA6BU, 0xC2B2AE35U, 0x297A2D39U, 0x7FEB352DU,
                                       0x846CA68BU, 0xA136AAADU, 0x21F0AAADU, 0xD35A2D97U,
                                       0x735A2D97U, 0xAC4C1B51U, 0x31848BABU};
  return from_signed<Real>(word * std::integral_constant<std::uint32_t, factors[N]>::value);
}

/// Much like sin(2 pi turns), from two parabolas.
template <class Real>
GLINTKIT_INLINE Real wave(Real turns) {
  const Real phase = turns - Nearest(turns).value();
  return phase * (8.0F - 16.0F * abs(phase));
}

/// A point on or near the unit circle: see Tints.
template <class Real>
GLINTKIT_INLINE Vec2<Real> hue_of(Bits<Real> word) {
  const Real turns = number_of<3, Real>(word) * 0x1p-32F;
  return {wave(turns), wave(turns + 0.25F)};
}

/// A length, between the powers of two on either side of it.
template <class Real>
struct Octave {
  Bits<Real> exponent;  // the lower power's bits
  Real per_lower;       // 1 over it
  Real ratio;           // of the length to it, from 1 to 2

  GLINTKIT_INLINE explicit Octave(Real length)
      : exponent(same_bits<Bits<Real>>(length) & 0x7F800000U),
        per_lower(as_float(0x7F000000U - exponent)),
        ratio(length * per_lower) {}

  /// For the lattice of the lower power (step 0) or of the upper (step 1).
  GLINTKIT_INLINE Bits<Real> salt(std::uint32_t seed, int step) const {
    return ((exponent >> 23U) + static_cast<std::uint32_t>(step)) * 0x6A09E667U + seed;
  }
};

}  // namespace glintkit::detail
