// Rounding, for numbers below 2^22.
#pragma once

#include "model/math/number.h"

namespace glintkit::detail {

/// A whole number, to be had as a Real or as an integer.
///
/// A GPU rounds and converts at an eighth of the rate at which it adds. There the number is held
/// with 1.5 * 2^23 added, which does both at once: the last place of that sum is worth 1.
template <class Real>
class Floor {
 public:
  GLINTKIT_INLINE explicit Floor(Real x) : held_(rounded(x)) {}
  /// Of x * scale.
  GLINTKIT_INLINE Floor(Real x, float scale) : held_(rounded(x, scale)) {}

  GLINTKIT_INLINE Real value() const {
    if constexpr (biased) {
      return held_ - bias;
    } else {
      return held_;
    }
  }

  GLINTKIT_INLINE Bits<Real> bits() const {
    if constexpr (biased) {
      return excess_bits() - excess;
    } else {
      return to_bits(held_);
    }
  }

  /// bits() + excess, which takes no work.
  GLINTKIT_INLINE std::uint32_t excess_bits() const { return same_bits<std::uint32_t>(held_); }
  static constexpr std::uint32_t excess = 0x4B400000U;

  /// One more than this number, or than `other` where the mask is set.
  GLINTKIT_INLINE void step_from(Mask<Real> mask, const Floor& other) {
    held_ = select(mask, other.held_, held_) + 1.0F;
  }

 private:
  static constexpr float bias = 12582912.0F;
#ifdef __CUDA_ARCH__
  static constexpr bool biased = std::is_same_v<Real, float>;
#else
  static constexpr bool biased = false;
#endif

  GLINTKIT_INLINE static Real rounded(Real x) {
#ifdef __CUDA_ARCH__
    if constexpr (biased) {
      return __fadd_rd(x, bias);
    }
#endif
    return floor(x);
  }

  GLINTKIT_INLINE static Real rounded(Real x, float scale) {
#ifdef __CUDA_ARCH__
    if constexpr (biased) {
      return __fmaf_rd(x, scale, bias);
    }
#endif
    return floor(x * scale);
  }

  Real held_;
};

/// The whole number nearest to x, by the same bias on every back end. Past 2^22 it is only finite.
template <class Real>
class Nearest {
 public:
  GLINTKIT_INLINE explicit Nearest(Real x) : held_(x + bias) {}

  GLINTKIT_INLINE Real value() const { return held_ - bias; }
  /// The number plus a constant, which a hash does not mind.
  GLINTKIT_INLINE Bits<Real> offset_bits() const { return same_bits<Bits<Real>>(held_); }

 private:
  static constexpr float bias = 12582912.0F;
  Real held_;
};

}  // namespace glintkit::detail
