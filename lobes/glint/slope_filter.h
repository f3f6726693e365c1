// Slope filtering (Chermain et al. 2021): rows are read as blurred as the slope is within a pixel.
#pragma once

#include "lobes/glint/cell.h"

namespace glintkit::detail {

/// The LUT's rows, each with its mips along the texel axis. A row takes twice its resolution in
/// words, which are pairs as in LutView.
struct LutMips {
  const std::uint32_t* pairs;
  float last_mip;

  template <class Real>
  GLINTKIT_INLINE static Real mip_size(float resolution, Real mip) {
    return floor(resolution * power_of_two(-mip));
  }
  template <class Real>
  GLINTKIT_INLINE static Real mip_start(float resolution, Real size) {
    return 2.0F * (resolution - size);
  }

  /// As a trilinear texture gives it, for a filter `width` texels wide.
  template <class Real>
  GLINTKIT_INLINE Real read(const LutView& lut, Bits<Real> row, Real texel, Real width) const {
    const Real detail = min(log2(max(width, 1.0F)), last_mip);
    const auto from = [&](Real mip) {
      const Real size = mip_size(lut.reach, mip);
      const Real position = min(max(texel * size / lut.reach - 0.5F, 0.0F), size - 1.0F);
      const Real left = floor(position);
      return LutSample<Real>{gather(pairs, row + row, to_bits(mip_start(lut.reach, size) + left)),
                             position - left}
          .value();
    };
    const Real finer = floor(detail);
    return mix(from(finer), from(min(finer + 1.0F, last_mip)), detail - finer);
  }

  /// `spread` is the slope's two screen derivatives, in the units of `slope`.
  template <class Real>
  GLINTKIT_INLINE Real cell_value(const LutView& lut, const Cell<Real>& cell,
                                  const Slope<Real>& slope, const Footprint<Real>& spread) const {
    const Vec2<Real> own = turned(Vec2<Real>{slope.x, slope.y}, cell.cosine, cell.sine);
    const Vec2<Real> dx = turned(spread.dx, cell.cosine, cell.sine);
    const Vec2<Real> dy = turned(spread.dy, cell.cosine, cell.sine);
    const Real rows = read(lut, cell.row_p, abs(own.x), max(abs(dx.x), abs(dy.x))) *
                      read(lut, cell.row_q, abs(own.y), max(abs(dx.y), abs(dy.y)));
    return select(cell.is_rough(lut), select(max(abs(own.x), abs(own.y)) <= lut.reach, rows, 0.0F),
                  slope.smooth);
  }
};

}  // namespace glintkit::detail
