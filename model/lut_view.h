// The glint LUT as the kernels read it.
#pragma once

#include "model/floor.h"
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
  std::uint32_t first_zero = static_cast<std::uint32_t>(shape.texels());
  float reach = static_cast<float>(shape.resolution);  // in texels
  float last_texel = reach - 1;
  float per_texel = 1 / last_texel;
  float first_centre = -0.5F * per_texel;

  /// The row that starts at word `row`, `texel` texels from slope 0: linear between texel centres,
  /// and clamped at both ends. A texture unit would do this with 8 bits of fraction, which is up to
  /// 3% off on the flank of a sharp glint.
  template <class Word, class Real>
  GLINTKIT_INLINE Real read(Word row, Real texel) const {
    const Real position = saturated(texel, per_texel, first_centre);
    const Floor<Real> left(position, last_texel);
    const Bits<Real> pair = gather(pairs, row, left.bits());
    return mix<Real>(from_half(pair), from_half(pair >> 16U), position * last_texel - left.value());
  }
};

}  // namespace glintkit
