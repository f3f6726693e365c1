// IEEE half precision, as the LUT and float16 results store it.
#pragma once

#include "model/math/number.h"

namespace glintkit::detail {

inline constexpr float largest_half = 65504.0F;

/// The finite, non-negative half in the low 16 bits.
template <class Word>
GLINTKIT_INLINE auto from_half(Word bits) {
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(static_cast<std::uint16_t>(bits)));
#else
  // The second operand undoes the implicit leading one, and is the lesser only for subnormals.
  const auto as_normal = as_float(((bits & 0xFFFFU) << 13U) + (112U << 23U));
  return min(as_normal, 2.0F * as_normal - 0x1p-14F);
#endif
}

/// The nearest half to a value that is not negative. It saturates, and keeps NaN.
template <class Real>
GLINTKIT_INLINE Bits<Real> to_half(Real x) {
#ifdef __CUDA_ARCH__
  return __half_as_ushort(__float2half_rn(x > largest_half ? largest_half : x));
#else
  const Real finite = min(abs(x), largest_half);
  const auto bits = same_bits<Bits<Real>>(finite);
  const Bits<Real> normal = (bits - (112U << 23U) + 0xFFFU + ((bits >> 13U) & 1U)) >> 13U;
  const Bits<Real> subnormal = to_bits(rint(min(finite, 1.0F) * 0x1p24F));
  return select(abs(x) >= 0.0F, select(finite < 0x1p-14F, subnormal, normal), Bits<Real>(0x7E00U));
#endif
}

}  // namespace glintkit::detail
