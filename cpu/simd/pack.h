// SIMD packs on the compiler's vector types, with the operations of model/math/number.h.
#pragma once

#include "cpu/simd/isa.h"
#include "model/math/special.h"

namespace glintkit::detail::cpu::GLINTKIT_ISA {

using FloatVector [[gnu::vector_size(4 * lanes)]] = float;
using IntVector [[gnu::vector_size(4 * lanes)]] = std::int32_t;
using WordVector [[gnu::vector_size(4 * lanes)]] = std::uint32_t;
using ShortVector [[gnu::vector_size(2 * lanes)]] = std::uint16_t;

struct MaskPack {
  IntVector v;
};

struct WordPack {
  WordVector v;
  WordPack() = default;
  GLINTKIT_INLINE WordPack(WordVector words) : v(words) {}
  GLINTKIT_INLINE WordPack(std::uint32_t word) : v(word + WordVector{}) {}
};

struct Pack {
  FloatVector v;
  Pack() = default;
  GLINTKIT_INLINE Pack(FloatVector values) : v(values) {}
  GLINTKIT_INLINE Pack(float value) : v(value - FloatVector{}) {}
};

GLINTKIT_INLINE MaskPack operator&&(MaskPack a, MaskPack b) { return {a.v & b.v}; }

GLINTKIT_INLINE MaskPack operator!(MaskPack a) { return {~a.v}; }

GLINTKIT_INLINE WordPack operator+(WordPack a, WordPack b) { return a.v + b.v; }
GLINTKIT_INLINE WordPack operator-(WordPack a, WordPack b) { return a.v - b.v; }
GLINTKIT_INLINE WordPack operator*(WordPack a, WordPack b) { return a.v * b.v; }
GLINTKIT_INLINE WordPack operator&(WordPack a, WordPack b) { return a.v & b.v; }
GLINTKIT_INLINE WordPack operator^(WordPack a, WordPack b) { return a.v ^ b.v; }
GLINTKIT_INLINE WordPack operator<<(WordPack a, WordPack b) { return a.v << b.v; }
GLINTKIT_INLINE WordPack operator>>(WordPack a, WordPack b) { return a.v >> b.v; }

/// For words below 2^31.
GLINTKIT_INLINE MaskPack operator<(WordPack a, WordPack b) {
  return {IntVector(a.v) < IntVector(b.v)};
}

GLINTKIT_INLINE Pack operator-(Pack a) { return -a.v; }
GLINTKIT_INLINE Pack operator+(Pack a, Pack b) { return a.v + b.v; }
GLINTKIT_INLINE Pack operator-(Pack a, Pack b) { return a.v - b.v; }
GLINTKIT_INLINE Pack operator*(Pack a, Pack b) { return a.v * b.v; }
GLINTKIT_INLINE Pack operator/(Pack a, Pack b) { return a.v / b.v; }
GLINTKIT_INLINE MaskPack operator<(Pack a, Pack b) { return {a.v < b.v}; }
GLINTKIT_INLINE MaskPack operator>(Pack a, Pack b) { return {a.v > b.v}; }
GLINTKIT_INLINE MaskPack operator<=(Pack a, Pack b) { return {a.v <= b.v}; }
GLINTKIT_INLINE MaskPack operator>=(Pack a, Pack b) { return {a.v >= b.v}; }

GLINTKIT_INLINE Pack select(MaskPack mask, Pack a, Pack b) { return mask.v ? a.v : b.v; }
GLINTKIT_INLINE WordPack select(MaskPack mask, WordPack a, WordPack b) {
  return mask.v ? a.v : b.v;
}

GLINTKIT_INLINE Pack select(bool mask, Pack a, Pack b) { return mask ? a : b; }

GLINTKIT_INLINE Pack as_float(WordPack n) { return same_bits<Pack>(n); }
GLINTKIT_INLINE Pack abs(Pack x) { return as_float(same_bits<WordPack>(x) & 0x7FFFFFFFU); }
GLINTKIT_INLINE WordPack to_bits(Pack whole) {
  return same_bits<WordPack>(__builtin_convertvector(whole.v, IntVector));
}
GLINTKIT_INLINE Pack power_of_two(Pack n) { return as_float((to_bits(n) + 127U) << 23U); }
GLINTKIT_INLINE WordPack pick(WordPack fraction, std::uint32_t count) {
  return ((fraction >> 16U) * count + (((fraction & 0xFFFFU) * count) >> 16U)) >> 16U;
}

GLINTKIT_INLINE void store(float* target, Pack x) { std::memcpy(target, &x, sizeof(x)); }
GLINTKIT_INLINE void store(std::uint16_t* target, WordPack n) {
  const auto narrow = __builtin_convertvector(n.v, ShortVector);
  std::memcpy(target, &narrow, sizeof(narrow));
}

template <class Result, class Function>
GLINTKIT_INLINE Result each_lane(Function function) {
  Result result{};
  for (int lane = 0; lane < lanes; ++lane) {
    result.v[lane] = function(lane);
  }
  return result;
}

// min and max give their second operand if the first is NaN, as the scalar ones do.
#ifdef __AVX512F__
GLINTKIT_INLINE bool any(MaskPack mask) { return _mm512_movepi32_mask(__m512i(mask.v)) != 0; }
GLINTKIT_INLINE Pack min(Pack a, Pack b) { return _mm512_min_ps(a.v, b.v); }
GLINTKIT_INLINE Pack max(Pack a, Pack b) { return _mm512_max_ps(a.v, b.v); }
GLINTKIT_INLINE Pack sqrt(Pack x) { return _mm512_sqrt_ps(x.v); }
GLINTKIT_INLINE Pack floor(Pack x) { return _mm512_roundscale_ps(x.v, _MM_FROUND_FLOOR); }
GLINTKIT_INLINE Pack rint(Pack x) { return _mm512_roundscale_ps(x.v, _MM_FROUND_NINT); }
#elif defined(__AVX2__)
GLINTKIT_INLINE bool any(MaskPack mask) { return _mm256_movemask_ps(__m256(mask.v)) != 0; }
GLINTKIT_INLINE Pack min(Pack a, Pack b) { return _mm256_min_ps(a.v, b.v); }
GLINTKIT_INLINE Pack max(Pack a, Pack b) { return _mm256_max_ps(a.v, b.v); }
GLINTKIT_INLINE Pack sqrt(Pack x) { return _mm256_sqrt_ps(x.v); }
GLINTKIT_INLINE Pack floor(Pack x) { return _mm256_round_ps(x.v, _MM_FROUND_FLOOR); }
GLINTKIT_INLINE Pack rint(Pack x) { return _mm256_round_ps(x.v, _MM_FROUND_NINT); }
#else
GLINTKIT_INLINE bool any(MaskPack m) { return (m.v[0] | m.v[1] | m.v[2] | m.v[3]) != 0; }
GLINTKIT_INLINE Pack min(Pack a, Pack b) { return select(a < b, a, b); }
GLINTKIT_INLINE Pack max(Pack a, Pack b) { return select(a > b, a, b); }
GLINTKIT_INLINE Pack sqrt(Pack x) {
  return each_lane<Pack>([&](int lane) { return std::sqrt(x.v[lane]); });
}
GLINTKIT_INLINE Pack rint(Pack x) {
  const Pack bias = select(x < 0.0F, Pack(-0x1p23F), Pack(0x1p23F));
  return select(abs(x) < 0x1p23F, x + bias - bias, x);
}
GLINTKIT_INLINE Pack floor(Pack x) { return select(rint(x) > x, rint(x) - 1.0F, rint(x)); }
#endif

GLINTKIT_INLINE Pack inverse_sqrt(Pack x) { return 1.0F / sqrt(x); }

GLINTKIT_INLINE WordPack gather(const std::uint32_t* table, WordPack row, WordPack column) {
  const WordPack index = row + column;
#ifdef __AVX512F__
  return WordVector(_mm512_i32gather_epi32(__m512i(index.v), table, 4));
#elif defined(__AVX2__)
  const auto* words = reinterpret_cast<const int*>(table);
  return WordVector(_mm256_i32gather_epi32(words, __m256i(index.v), 4));
#else
  return each_lane<WordPack>([&](int lane) { return table[index.v[lane]]; });
#endif
}

#ifdef __AVX512F__
/// One row for all lanes: its first 64 words fit four registers, and permutes beat a gather.
GLINTKIT_INLINE WordPack gather(const std::uint32_t* table, std::uint32_t row, WordPack column) {
  if (any({column.v >= 64U})) {
    return gather(table, WordPack(row), column);
  }
  const auto from = [&](const std::uint32_t* words) {
    return WordVector(_mm512_permutex2var_epi32(_mm512_loadu_si512(words), __m512i(column.v),
                                                _mm512_loadu_si512(words + lanes)));
  };
  return column.v < 32U ? from(table + row) : from(table + row + 32);
}
#endif

}  // namespace glintkit::detail::cpu::GLINTKIT_ISA

template <>
struct glintkit::detail::NumberTraits<glintkit::detail::cpu::GLINTKIT_ISA::Pack> {
  using Pack = cpu::GLINTKIT_ISA::Pack;
  using Bits = cpu::GLINTKIT_ISA::WordPack;
  using Mask = cpu::GLINTKIT_ISA::MaskPack;
  static constexpr int lanes = cpu::GLINTKIT_ISA::lanes;

  GLINTKIT_INLINE static Pack from_signed(Bits n) {
    using namespace cpu::GLINTKIT_ISA;
    return __builtin_convertvector(IntVector(n.v), FloatVector);
  }
  GLINTKIT_INLINE static Pack lane_index() {
    return cpu::GLINTKIT_ISA::each_lane<Pack>([](int lane) { return static_cast<float>(lane); });
  }
  GLINTKIT_INLINE static Pack load(const float* source, std::int64_t stride) {
    float values[lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      values[lane] = source[lane * stride];
    }
    return same_bits<Pack>(values);
  }
};
