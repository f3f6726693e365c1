// The namespace of the instruction set that this file is being compiled for.
#pragma once

#ifndef GLINTKIT_ISA
#define GLINTKIT_ISA portable
#endif

#ifdef __AVX2__
// g++ 12 takes the intrinsics' deliberately undefined registers for mistakes.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

namespace glintkit::detail::cpu::GLINTKIT_ISA {

struct Isa {};

#ifdef __AVX512F__
inline constexpr int lanes = 16;
#elif defined(__AVX2__)
inline constexpr int lanes = 8;
#else
inline constexpr int lanes = 4;
#endif

}  // namespace glintkit::detail::cpu::GLINTKIT_ISA
