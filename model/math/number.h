// The operations that the model asks of a number type, for float and double.
// cpu/simd/pack.h gives the same set for SIMD packs.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#include <cuda_fp16.h>
#define GLINTKIT_INLINE __host__ __device__ __forceinline__
#elif defined(__SANITIZE_ADDRESS__)
#define GLINTKIT_INLINE [[gnu::noinline]] inline  // or one kernel takes ten minutes to compile
#else
// Never emitted as a symbol, so code built for one instruction set cannot be linked into another.
#define GLINTKIT_INLINE [[gnu::always_inline]] inline
#endif

// On a GPU, a short loop must be unrolled for its arrays to stay in registers.
#ifdef __CUDA_ARCH__
#define GLINTKIT_UNROLL _Pragma("unroll")
#define GLINTKIT_NO_UNROLL _Pragma("unroll 1")
#else
#define GLINTKIT_UNROLL
#define GLINTKIT_NO_UNROLL
#endif

namespace glintkit::detail {

inline constexpr float pi = 3.14159265358979F;
inline constexpr float not_a_number = NAN;
inline constexpr float log2_e = 1.44269504088896F;

template <class T>
concept Scalar = std::is_arithmetic_v<T>;
template <class T>
concept Floating = std::is_floating_point_v<T>;

template <class Real>
struct NumberTraits {
  using Bits = std::uint32_t;
  using Mask = bool;
  static constexpr int lanes = 1;
  GLINTKIT_INLINE static Real from_signed(Bits n) { return Real(static_cast<std::int32_t>(n)); }
  GLINTKIT_INLINE static Real lane_index() { return 0; }
  GLINTKIT_INLINE static Real load(const float* source, std::int64_t /*stride*/) { return *source; }
};

/// A 32-bit integer for each lane of Real, with arithmetic modulo 2^32.
template <class Real>
using Bits = typename NumberTraits<Real>::Bits;
template <class Real>
using Mask = typename NumberTraits<Real>::Mask;

template <class Real>
GLINTKIT_INLINE Real from_signed(Bits<Real> n) {
  return NumberTraits<Real>::from_signed(n);
}

/// x, x + 1, ... across the lanes.
template <class Real>
GLINTKIT_INLINE Real ramp(int x) {
  return NumberTraits<Real>::lane_index() + static_cast<float>(x);
}

template <class Real>
GLINTKIT_INLINE Real load(const float* source, std::int64_t stride = 1) {
  return NumberTraits<Real>::load(source, stride);
}

GLINTKIT_INLINE void store(float* target, float x) { *target = x; }
GLINTKIT_INLINE void store(std::uint16_t* target, std::uint32_t n) {
  *target = static_cast<std::uint16_t>(n);
}

template <class To, class From>
GLINTKIT_INLINE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

GLINTKIT_INLINE bool any(bool mask) { return mask; }

template <Scalar A, Scalar B>
GLINTKIT_INLINE std::common_type_t<A, B> select(bool mask, A if_set, B if_clear) {
  return mask ? if_set : if_clear;
}

template <Floating A, Floating B>
GLINTKIT_INLINE auto min(A a, B b) {
  return std::fmin(a, b);
}

template <Floating A, Floating B>
GLINTKIT_INLINE auto max(A a, B b) {
  return std::fmax(a, b);
}

template <class Real, class Bound>
GLINTKIT_INLINE Real clamp(Real x, Bound low, Bound high) {
  return min(max(x, low), high);
}

template <class Real>
GLINTKIT_INLINE Real square(Real x) {
  return x * x;
}

template <class Real>
GLINTKIT_INLINE Real mix(Real a, Real b, Real t) {
  return a + t * (b - a);
}

using std::abs;
using std::exp2;
using std::floor;
using std::log2;
using std::rint;
using std::sqrt;

template <Floating Real>
GLINTKIT_INLINE Real inverse_sqrt(Real x) {
#ifdef __CUDA_ARCH__
  return ::rsqrt(x);
#else
  return 1 / sqrt(x);
#endif
}

/// For angles from -pi to pi.
template <Floating Real>
GLINTKIT_INLINE void cos_sin(Real radians, Real& cosine, Real& sine) {
  cosine = std::cos(radians);
  sine = std::sin(radians);
}

/// A whole number in [-2^31, 2^31), in two's complement.
template <Floating Real>
GLINTKIT_INLINE std::uint32_t to_bits(Real whole) {
  return static_cast<std::uint32_t>(static_cast<std::int32_t>(whole));
}

/// x * scale + offset, clamped to [0, 1]: one instruction on a GPU. NaN gives 0.
template <class Real, class Scale, class Offset>
GLINTKIT_INLINE Real saturated(Real x, Scale scale, Offset offset) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    float result;
    asm("fma.rn.ftz.sat.f32 %0, %1, %2, %3;" : "=f"(result) : "f"(x), "f"(scale), "f"(offset));
    return result;
  }
#endif
  return clamp(x * scale + offset, 0.0F, 1.0F);
}

/// 2^n, exactly, for a whole n in [-126, 127].
template <Floating Real>
GLINTKIT_INLINE Real power_of_two(Real n) {
  // The sum's last bits are the exponent, which saves a conversion.
  return same_bits<float>(same_bits<std::uint32_t>(static_cast<float>(n) + (0x1p23F + 127)) << 23U);
}

/// floor(count * fraction / 2^32), for a count below 2^16.
GLINTKIT_INLINE std::uint32_t pick(std::uint32_t fraction, std::uint32_t count) {
#ifdef __CUDA_ARCH__
  return __umulhi(fraction, count);
#else
  return static_cast<std::uint32_t>((std::uint64_t{fraction} * count) >> 32U);
#endif
}

template <class Row>
GLINTKIT_INLINE std::uint32_t gather(const std::uint32_t* table, Row row, std::uint32_t column) {
  return table[row + column];
}

GLINTKIT_INLINE float as_float(std::uint32_t n) { return same_bits<float>(n); }

/// From a table of floats. `column` is a whole number.
template <class Real>
GLINTKIT_INLINE Real gather_float(const std::uint32_t* table, Bits<Real> row, Real column) {
  return as_float(gather(table, row, to_bits(column)));
}

GLINTKIT_INLINE constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) {
  return (a + b - 1) / b;
}

GLINTKIT_INLINE constexpr std::int64_t round_up(std::int64_t a, std::int64_t multiple) {
  return ceil_div(a, multiple) * multiple;
}

GLINTKIT_INLINE constexpr std::int64_t lesser(std::int64_t a, std::int64_t b) {
  return a < b ? a : b;
}

template <class Real>
GLINTKIT_INLINE Real fraction_of(Real x) {
  return x - floor(x);
}

}  // namespace glintkit::detail
