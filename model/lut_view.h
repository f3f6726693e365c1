// The glint LUT as the kernels read it.
#pragma once

#include "model/half.h"

namespace glintkit {

struct LutShape {
  int levels = 16;
  int rows = 192;
  int resolution = 64;

  GLINTKIT_INLINE std::int64_t texels() const { return std::int64_t{levels} * rows * resolution; }
};

/// The largest slope that a row covers: four standard deviations.
GLINTKIT_INLINE float lut_reach(float lut_alpha) { return 2.82842712F * lut_alpha; }

struct LutView {
  /// Each word holds a texel (low half) and its right neighbour, so one load serves a look-up.
  /// A level of zeros follows the last, for cells that read no row.
  const std::uint32_t* pairs;
  LutShape shape;
  float alpha;

  /// The row that starts at word `row`, `texel` texels from slope 0. Like a GPU texture, it is
  /// linear between texel centres and clamped at both ends.
  template <class Row, class Real>
  GLINTKIT_INLINE Real read(Row row, Real texel) const {
    const Real position = clamp(texel - 0.5F, 0.0F, static_cast<float>(shape.resolution - 1));
    const Real left = small_floor(position);
    const Bits<Real> pair = gather(pairs, row, small_to_bits(left));
    return mix<Real>(from_half(pair), from_half(pair >> 16U), position - left);
  }
};

}  // namespace glintkit
