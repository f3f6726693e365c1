// The flakes that one half vector lights, as a pixel of one size sees them.
//
// Half vectors are cut into angular cells, each as wide as the bump that lights a flake, and UV
// space into square cells on levels an octave apart. A pair of cells holds at most one flake. The
// level is the one whose cells expect `sparse_count` flakes, so a zoom keeps every flake until the
// pixel is too large for those cells. Then it follows the pixel, and what its cells cannot hold is
// grain.
#pragma once

#include "lobes/flakes/grain.h"

namespace glintkit::detail {

/// How a half vector meets the flakes.
template <class Real>
struct FlakeLighting {
  Vec2<Real> half;  // on the equal-area map, in angular cells
  Real density;     // of the flakes in one angular cell, per unit UV area
};

template <class Real>
struct Flake {
  Vec2<Real> place;  // from the middle of its cell, in 2^-32 of the cell's side
  Real rank;         // raised as SizeLaw takes it; beyond 1 there is no flake
  Real bump_root;    // the root of the angular bump, over 4
  Bits<Real> word;   // for its hue and outline
};

/// The cells of one level, around some UV.
template <class Real>
struct FlakeLevel {
  Vec2<Real> offset;  // of that UV from the middle of cell (0, 0), in cells
  LatticeHash<Real> hash;
  Real side;  // of a cell, in the pixel's unit
  Real rank_scale;
  Vec2<Real> half;

  /// The cell shifts its own copy of the angular cells, so one of those is enough to look in.
  GLINTKIT_INLINE Flake<Real> draw(Bits<Real> cell) const {
    const Real x = from_signed<Real>(cell) * 0x1p-32F + half.x;
    const Real y = number_of<5, Real>(cell) * 0x1p-32F + half.y;
    const Nearest column(x), row(y);
    const Real dx = x - column.value(), dy = y - row.value();
    const Bits<Real> rough =
        cell + column.offset_bits() * 0x68E31DA5U + row.offset_bits() * 0xB5297A4DU;
    const Bits<Real> word = rough ^ (rough >> 16U);
    return {{number_of<0, Real>(word), number_of<1, Real>(word)},
            abs(number_of<2, Real>(word)) * rank_scale + SizeLaw::least_rank,
            saturated(dx, -dx, 0.25F - dy * dy),
            word};
  }

  /// Calls `visit(flake, offset, is_near)` for each cell within `reach` of the box from the UV to
  /// `extent` beyond it. All are in cells, and the offset is the flake's from the UV.
  template <class Visit>
  GLINTKIT_INLINE void each_flake(Real reach, const Vec2<Real>& extent, Mask<Real> wanted,
                                  Visit visit) const {
    const Vec2<Real> last{extent.x + reach, extent.y + reach};
    const Nearest first_s(offset.x - reach), first_t(offset.y - reach);
    Bits<Real> row =
        to_bits(first_s.value()) * hash.along_s + to_bits(first_t.value()) * hash.along_t;
    // NOLINTBEGIN(bugprone-float-loop-counter): each lane counts from its own start
    for (Real y = first_t.value() - offset.y; any(wanted && y - 0.5F < last.y); y = y + 1.0F) {
      Bits<Real> steps = row;
      for (Real x = first_s.value() - offset.x; any(wanted && x - 0.5F < last.x); x = x + 1.0F) {
        const Flake<Real> flake = draw(hash.after(steps));
        const Vec2<Real> to{flake.place.x * 0x1p-32F + x, flake.place.y * 0x1p-32F + y};
        visit(flake, to,
              flake.rank < 1.0F && flake.bump_root > 0.0F && min(to.x, to.y) > -reach &&
                  to.x < last.x && to.y < last.y);
        steps = steps + hash.along_s;
      }
      row = row + hash.along_t;
    }
    // NOLINTEND(bugprone-float-loop-counter)
  }
};

template <class Real>
class FlakeField {
 public:
  static constexpr float sparse_count = 0.5F;

  Real uu, uv, vv, determinant;  // the filter's M, once it is shortened
  Real reach;                    // of a point's image along u or v, in the pixel's unit
  Real flake_share;              // of the light; the rest is grain
  Real flake_gain;               // from a sum of size (bump_root (1 - r^2))^2 to its share
  Real grain_variance;

  GLINTKIT_INLINE FlakeField(const Population& population, const PixelEllipse<Real>& pixel,
                             const FlakeLighting<Real>& lighting, Real grain_area)
      : half_(lighting.half), unit_(pixel.unit), seed_(population.seed) {
    // Under the floor there is less than one flake in a thousand UV units squared.
    const Real density = min(max(lighting.density, 1e-6F) * square(pixel.unit), 1e12F);

    const Real crowding =
        density * square(sqrt(max(pixel.uu, pixel.vv)) + pixel.flake_radius) * (4 / sparse_count);
    const Real sampled_density = density * shorten(pixel, crowding);
    reach = sqrt(max(uu, vv));
    const Real side = max(2.0F * (reach + pixel.flake_radius),
                          inverse_sqrt(sampled_density * (1 / sparse_count)));
    octave_ = Octave<Real>(side * pixel.unit);
    share_out(population.sizes, sampled_density * square(side), density * grain_area);
    // The bump has a mean of pi / 12 over its cell, and the filter an integral of pi / 3.
    flake_gain =
        flake_share * (16 * 36 / (pi * pi)) * square(side) / count_ * inverse_sqrt(determinant);
  }

  /// The finer level (step 0) or the coarser (step 1). `centring` is 0 for cell (0, 0) to be the
  /// nearest to the UV, and 0.5 for it to be the nearest on the low side.
  GLINTKIT_INLINE FlakeLevel<Real> level(int step, const Vec2<Real>& at, float centring) const {
    // The chances of a flake in a cell fade with the level, and together give the density.
    const Real area = square(octave_.ratio);
    const Real coarse = (area - 1.0F) * (1 / 3.0F);
    const Real chance = count_ * (step == 0 ? 1.0F / area - 0.25F * coarse : coarse);
    const Real per_side = octave_.per_lower * (step == 0 ? 1.0F : 0.5F);
    const Vec2<Real> in_cells = at * per_side;
    const Nearest s(in_cells.x - centring), t(in_cells.y - centring);
    return {{in_cells.x - s.value(), in_cells.y - t.value()},
            {octave_.salt(seed_, step), s.offset_bits(), t.offset_bits()},
            1.0F / (per_side * unit_),
            (0x1p-31F * (1 - SizeLaw::least_rank)) / max(chance, 1e-12F),
            half_};
  }

 private:
  /// A long ellipse needs cells as large as its length, and those hold few flakes. So where they
  /// are crowded it is shortened, and pixels then sample the surface with gaps between them. That
  /// would raise the variance over many pixels by the factor returned, so the flakes are that much
  /// denser. `crowding` is 1 where the ellipse just fits the sparse level.
  GLINTKIT_INLINE Real shorten(const PixelEllipse<Real>& pixel, Real crowding) {
    constexpr float pixel_over_filter = 0.757F;  // in length: GrainScale::filter_area^(-1/2)
    const Real by =
        clamp(pixel_over_filter * (crowding - 1.0F) + 1.0F, Real(1.0F), pixel.shortening);
    const Real excess = max(pixel.major2 - pixel.minor2, 1e-12F);
    const Real kept =
        saturated(pixel.blurred2(pixel.major2) / excess, 1.0F / square(by) - 1.0F, 1.0F);
    uu = mix(pixel.minor2, pixel.uu, kept);
    uv = pixel.uv * kept;
    vv = mix(pixel.minor2, pixel.vv, kept);
    determinant = (pixel.minor2 + excess * kept) * pixel.minor2;
    return max(pixel_over_filter * by, 1.0F);
  }

  /// Divides the light between flakes and grain, so that the mean is 1 and the variance is right.
  /// `wanted` flakes belong in a cell, and `in_grain_area` in the area that grain is correlated
  /// over.
  GLINTKIT_INLINE void share_out(const SizeLaw& sizes, Real wanted, Real in_grain_area) {
    constexpr float bump_mean_square = 36 / (5 * pi);  // over its cell, for a mean of 1
    // Cells with one flake each vary less than Poisson's, so they stand for more flakes than they
    // hold.
    const float evenness = 0.8F / (bump_mean_square * sizes.mean_square);
    const float at_sparse = 1 + evenness * sparse_count;
    count_ = min(wanted * at_sparse / (1.0F + evenness * wanted), 1.0F);
    const Real drawn = min(1.0F / ((at_sparse - evenness) * wanted), 1.0F);

    // With the share q of the flakes drawn, and the share e of the light in them, they give e^2 / q
    // of the variance. Grain gives (1 - e)^2 of what it would give alone.
    const Real needed = bump_mean_square * sizes.mean_square / in_grain_area;
    const Real allowed = GrainContrast<Real>::most_variance / needed;
    const Real ample = min(allowed, 1.0F / max(1.0F - drawn, 1e-6F));
    // The root of q slack, eased so that it does not rise from zero with an infinite slope.
    const Real slack = max(1.0F - allowed * (1.0F - drawn), 0.0F);
    const Real root = slack * sqrt(drawn / (0.998F * slack + 0.002F));
    const Real least = (ample * drawn + root) / (1.0F + ample * drawn);
    // The largest flakes are the ones drawn, and under a heavy tail they hold more than their
    // share.
    const Real largest = exp2(log2(drawn) * (1 - clamp(sizes.xi, 0.0F, 0.35F)));
    const Real share = min(max(least, largest), 1.0F);
    // Flakes that give under 1% of the variance are not worth drawing.
    flake_share =
        select(drawn < 1.0F, share * saturated(square(share) / drawn, 50.0F, -0.5F), 1.0F);
    const Real left =
        needed * (1.0F - square(flake_share) / drawn) / max(square(1.0F - flake_share), 1e-6F);
    // At the least share that is needed * ample, which `left` loses to rounding as q nears 1.
    grain_variance = clamp(select(flake_share > least, left, needed * ample), 0.0F,
                           GrainContrast<Real>::most_variance);
  }

  Vec2<Real> half_;
  Real unit_;
  std::uint32_t seed_;
  Octave<Real> octave_{1.0F};
  Real count_;  // the flakes drawn in a cell of the octave's own length
};

}  // namespace glintkit::detail
