// The glint LUT as the kernels read it.
#pragma once

#include <glintkit/lut.h>

#include "model/math/floor.h"
#include "model/math/half.h"

namespace glintkit::detail {

GLINTKIT_INLINE std::int64_t texel_count(const LutShape& shape) {
  return std::int64_t{shape.levels} * shape.rows * shape.resolution;
}

/// The largest slope that a row covers: four standard deviations.
GLINTKIT_INLINE float lut_reach(float lut_alpha) { return 2.82842712F * lut_alpha; }

template <class Real>
struct LutSample {
  Bits<Real> pair;
  Real fraction;

  GLINTKIT_INLINE Real value() const {
    return mix<Real>(from_half(pair), from_half(pair >> 16U), fraction);
  }
};

struct LutView {
  /// Each word holds a texel (low half) and its right neighbour, so one load serves a look-up.
  /// A level of zeros follows the last, for cells that read no row.
  const std::uint32_t* pairs;
  LutShape shape;
  float alpha;

  // What follows is derived here, so that no sample has to.
  float top_level = static_cast<float>(shape.levels - 1);  // has one cell to the UV unit
  float period = 0x1p32F / static_cast<float>(1 << (shape.levels - 1));  // of the pattern, in UV
  float per_period = 1 / period;
  float level_span = top_level + 1.5F;  // LUT levels as a fraction of this clamp by saturation
  float per_level_span = 1 / level_span;
  float area = pi * alpha * alpha;  // one over the peak of the LUT's smooth lobe
  float per_area = 1 / area;
  std::uint32_t first_zero = static_cast<std::uint32_t>(texel_count(shape));
  float reach = static_cast<float>(shape.resolution);  // in texels
  float texels_per_deviation = reach / lut_reach(1);
  float last_texel = reach - 1;
  float per_texel = 1 / last_texel;
  float first_centre = -0.5F * per_texel;
  /// On a GPU, Floor's excess comes off the address once, and not off every index.
  std::uintptr_t pairs_less_excess =
      reinterpret_cast<std::uintptr_t>(pairs) - std::uintptr_t{4} * Floor<float>::excess;

  /// The row that starts at word `row`, `texel` texels from slope 0: linear between texel centres,
  /// and clamped at both ends. A texture unit would do this with 8 bits of fraction, which is up to
  /// 3% off on the flank of a sharp glint. On a GPU, a lane that has no need of the result spares
  /// the cache, and gets anything.
  template <class Row, class Real>
  GLINTKIT_INLINE LutSample<Real> read(Row row, Real texel,
                                       [[maybe_unused]] Mask<Real> needed) const {
    const Real position = saturated(texel, per_texel, first_centre);
    const Floor<Real> left(position, last_texel);
#ifdef __CUDA_ARCH__
    const auto* words = reinterpret_cast<const std::uint32_t*>(pairs_less_excess);
    std::uint32_t pair =
        row + left.excess_bits();  // reused, since clearing it costs an instruction
    asm("{.reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.nc.u32 %0, [%1];}"
        : "+r"(pair)
        : "l"(words + pair), "r"(std::uint32_t{needed}));
#else
    const Bits<Real> pair = gather(pairs, row, left.bits());
#endif
    return {pair, position * last_texel - left.value()};
  }
};

}  // namespace glintkit::detail
