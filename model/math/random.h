// Counter-based random numbers: the same on every back end and for any number of threads.
#pragma once

#include "model/math/special.h"

namespace glintkit::detail {

/// Every input bit reaches every output bit (the finaliser of MurmurHash3).
template <class Word>
GLINTKIT_INLINE Word scramble(Word n) {
  n = (n ^ (n >> 16U)) * 0x85EBCA6BU;
  n = (n ^ (n >> 13U)) * 0xC2B2AE35U;
  return n ^ (n >> 16U);
}

/// Word `counter` of the stream `key`.
template <class Word, class Key>
GLINTKIT_INLINE Word random_word(Word counter, Key key) {
  return scramble(scramble(counter + 0x9E3779B9U) ^ key);
}

/// A word as a number in [-1, 1].
template <class Real>
GLINTKIT_INLINE Real signed_fraction(Bits<Real> word) {
  return from_signed<Real>(word) * 0x1p-31F;
}

/// Where a random permutation of [0, count), chosen by `key`, sends i.
template <class Real>
GLINTKIT_INLINE Real permute(Real i, int count, std::uint32_t key) {
  std::uint32_t width = 1;
  while ((1 << width) < count) {
    ++width;
  }
  const std::uint32_t mask = (1U << width) - 1;
  const auto size = static_cast<float>(count);
  // Permute the next power of two, and follow the cycle until it comes back into range.
  for (Mask<Real> pending = i < size; any(pending); pending = pending && i >= size) {
    Bits<Real> n = to_bits(i);
    for (std::uint32_t round = 0; round < 4; ++round) {
      const std::uint32_t word = random_word(round, key);
      n = (n * (word | 1U) + (word >> 16U)) & mask;
      n = n ^ (n >> ((width + 1) / 2));
    }
    i = select(pending, from_signed<Real>(n), i);
  }
  // A random rotation makes every destination exactly as likely as any other.
  i = i + static_cast<float>(pick(scramble(key), count));
  return select(i < size, i, i - size);
}

}  // namespace glintkit::detail
