// Transcendental functions of SIMD packs. The coefficients are minimax fits, good to 2e-7.
#pragma once

#include "cpu/simd/pack.h"

namespace glintkit::detail::cpu::GLINTKIT_ISA {

/// Zero below 2^-100, so that later products are not subnormal, which is slow.
GLINTKIT_INLINE Pack exp2(Pack x) {
  const Pack bounded = min(x, 127.0F);
  const Pack whole = rint(bounded);
  const Pack fraction = polynomial(bounded - whole, 1.00000007F, 0.693146967F, 0.240221197F,
                                   0.0555071329F, 9.67554129e-3F, 1.32764668e-3F);
#ifdef __AVX512F__
  return _mm512_maskz_scalef_ps(_mm512_cmp_ps_mask(x.v, Pack(-100.0F).v, _CMP_GT_OQ), fraction.v,
                                whole.v);
#else
  return select(x > -100.0F, fraction * power_of_two(max(whole, -100.0F)), 0.0F);
#endif
}

/// Exact at powers of two. Zero gives -127.
GLINTKIT_INLINE Pack log2(Pack x) {
  constexpr std::uint32_t sqrt_half = 0x3F3504F3U;
  constexpr std::uint32_t one = 0x3F800000U;
  const WordPack shifted = same_bits<WordPack>(x) + (one - sqrt_half);
  const Pack exponent = from_signed<Pack>((shifted >> 23U) - 127U);
  const Pack mantissa = as_float((shifted & 0x7FFFFFU) + sqrt_half);
  const Pack z = (mantissa - 1.0F) / (mantissa + 1.0F);
  return exponent + z * polynomial(z * z, 2.88539008F, 0.961798848F, 0.576714314F, 0.431737771F);
}

GLINTKIT_INLINE void cos_sin(Pack radians, Pack& cosine, Pack& sine) {
  const Pack x = radians * (1 / pi);
  const Pack half_turns = rint(x);
  const Pack y = x - half_turns;
  const Pack sign = 1.0F - 2.0F * half_turns * half_turns;
  cosine =
      sign * polynomial(y * y, 0.999999953F, -4.93479286F, 4.05841191F, -1.33188016F, 0.219696795F);
  sine = sign * y *
         polynomial(y * y, 3.14159264F, -5.16770968F, 2.55006973F, -0.598242126F, 0.077560386F);
}

}  // namespace glintkit::detail::cpu::GLINTKIT_ISA
