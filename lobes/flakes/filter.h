// Sums the images of the flakes near one UV.
#pragma once

#include "lobes/flakes/field.h"

namespace glintkit::detail {

/// Takes an offset in UV to the space where the ellipse with the matrix M is the unit disc.
template <class Real>
struct Whitening {
  Real x_scale, shear, y_scale;

  GLINTKIT_INLINE Whitening(Real uv, Real vv, Real determinant) : y_scale(inverse_sqrt(vv)) {
    const Real per_root = inverse_sqrt(determinant);
    x_scale = vv * y_scale * per_root;
    shear = uv * per_root;
  }

  /// For offsets in cells of this side.
  GLINTKIT_INLINE Whitening in_cells(Real side) const {
    Whitening scaled = *this;
    scaled.x_scale = x_scale * side;
    scaled.y_scale = y_scale * side;
    return scaled;
  }

  GLINTKIT_INLINE Vec2<Real> operator()(const Vec2<Real>& offset) const {
    const Real y = offset.y * y_scale;
    return {offset.x * x_scale - shear * y, y};
  }
};

/// 1 - r^2, or 0 outside the unit disc.
template <class Real>
GLINTKIT_INLINE Real inside_disc(const Vec2<Real>& p) {
  return saturated(p.x, -p.x, 1.0F - p.y * p.y);
}

/// r^2 for a flake's hexagon, which is 1 on its outline. It is scaled to the area of the unit disc.
template <class Real>
GLINTKIT_INLINE Real hexagon_radius2(const Outline& outline, Bits<Real> word, const Vec2<Real>& p) {
  constexpr float sine = 0.866025404F;  // of 60 degrees
  const Vec2<Real> turn = on_unit_circle(number_of<4, Real>(word) * 0x1p-32F);
  const Vec2<Real> own = turned(p, turn.x, turn.y);
  const Real along[] = {own.x, 0.5F * own.x + sine * own.y, sine * own.y - 0.5F * own.x};
  const Real strays[] = {number_of<5, Real>(word), number_of<6, Real>(word),
                         number_of<7, Real>(word), number_of<8, Real>(word),
                         number_of<9, Real>(word), number_of<10, Real>(word)};
  const auto side = [&](int n) { return 1.0F + strays[n % 6] * (outline.irregularity * 0x1p-31F); };
  Real radius = 0.0F, area = 0.0F;
  GLINTKIT_UNROLL
  for (int n = 0; n < 6; ++n) {
    radius = max(radius, (n < 3 ? along[n % 3] : -along[n % 3]) / side(n));
    area = area + side(n) * (2.0F * side(n + 1) - side(n));
  }
  return square(radius) * area * (0.5F / (sine * pi));
}

/// The image of a flake that has a width, at `offset` in the pixel's unit. Its integral is that of
/// a point's image, (1 - r^2)^2, which it becomes as the flake shrinks below the pixel.
template <class Real>
GLINTKIT_INLINE Real wide_image(const Outline& outline, const FlakeField<Real>& field, Real radius,
                                Bits<Real> word, const Vec2<Real>& offset) {
  // The image rises from its rim as (1 - r^2)^2 / softness^2, and is flat beyond: an edge about a
  // pixel wide. Its area is then 1 - 2/3 softness of its ellipse's.
  const Real pixel = sqrt(max(field.uu, field.vv));
  const Real softness = min(2.5F * pixel / (pixel + radius), 1.0F);
  const Real fullness = 3.0F - 2.0F * softness;
  const Real added = 3.0F * square(radius) / fullness;
  const Real determinant = field.determinant + added * (field.uu + field.vv + added);
  const Vec2<Real> p = Whitening<Real>(field.uv, field.vv + added, determinant)(offset);
  const auto image = [&](Real r2) { return square(saturated(1.0F - r2, 1.0F / softness, 0.0F)); };
  Real value = image(dot(p, p));
  if (outline.has_corners) {
    const Real roundness = square(square(softness));
    value = value * roundness + image(hexagon_radius2(outline, word, p)) * (1.0F - roundness);
  }
  return value * sqrt(field.determinant / determinant) / fullness;
}

/// A CPU's lanes can skip what none of them needs. A GPU's branch would cost more than it saves.
template <class Real>
GLINTKIT_INLINE bool may_be_needed(Mask<Real> mask) {
  return NumberTraits<Real>::lanes == 1 || any(mask);
}

template <class Real>
GLINTKIT_INLINE void add_light(HuedNdf<Real>& sum, Real light, Bits<Real> word, bool with_hues) {
  sum.plain = sum.plain + light;
  if (with_hues) {
    const Vec2<Real> hue = hue_of<Real>(word);
    sum.hued = {sum.hued.x + light * hue.x, sum.hued.y + light * hue.y};
  }
}

/// Adds size (bump_root (1 - r^2))^2 for one level's point flakes. The finer level's cells are at
/// least as wide as the reach, and the coarser's twice, so 3 x 3 and 2 x 2 of them hold all.
template <int Step, class Real>
GLINTKIT_INLINE void add_points(const SizeLaw& sizes, const FlakeField<Real>& field,
                                const Vec2<Real>& uv, bool with_hues, HuedNdf<Real>& sum) {
  const FlakeLevel<Real> level = field.level(Step, uv, 0.5F * Step);
  const Whitening<Real> whitened =
      Whitening<Real>(field.uv, field.vv, field.determinant).in_cells(level.side);
  const Real near = 0.5F + field.reach / level.side;
  constexpr int count = 3 - Step;
  GLINTKIT_UNROLL
  for (int n = 0; n < count * count; ++n) {
    const int s = n % count + Step - 1, t = n / count + Step - 1;
    const Vec2<Real> to_cell{static_cast<float>(s) - level.offset.x,
                             static_cast<float>(t) - level.offset.y};
    if (!may_be_needed<Real>(max(abs(to_cell.x), abs(to_cell.y)) < near)) {
      continue;
    }
    const Flake<Real> flake = level.draw(level.hash.at(s, t));
    const Vec2<Real> offset{flake.place.x * 0x1p-32F + to_cell.x,
                            flake.place.y * 0x1p-32F + to_cell.y};
    const Real root = flake.bump_root * inside_disc(whitened(offset));
    if (may_be_needed<Real>(root > 0.0F && flake.rank < 1.0F)) {
      add_light(sum, sizes.size(flake.rank) * square(root), flake.word, with_hues);
    }
  }
}

/// Likewise for both levels' flakes of this mean radius. Cells are at least that wide, so the
/// largest flake reaches across a bounded number of them.
template <class Real>
GLINTKIT_INLINE void add_wide_flakes(const Population& population, const FlakeField<Real>& field,
                                     Real radius, const Vec2<Real>& uv, bool with_hues,
                                     HuedNdf<Real>& sum) {
  const auto radius_of = [&](auto size) { return radius * sqrt(min(size, Outline::largest_area)); };
  const auto reach_of = [&](Real own) { return field.reach + own * population.outline.reach; };
  GLINTKIT_NO_UNROLL
  for (int step = 0; step < 2; ++step) {
    const FlakeLevel<Real> level = field.level(step, uv, 0);
    level.each_flake(reach_of(radius_of(population.sizes.largest)) / level.side, {0.0F, 0.0F},
                     field.flake_share > 0.0F,
                     [&](const Flake<Real>& flake, const Vec2<Real>& in_cells, Mask<Real> is_near) {
                       if (!any(is_near)) {
                         return;
                       }
                       const Real size = population.sizes.size(flake.rank), own = radius_of(size);
                       const Vec2<Real> offset = in_cells * level.side;
                       if (any(is_near && max(abs(offset.x), abs(offset.y)) < reach_of(own))) {
                         add_light(
                             sum,
                             size * square(flake.bump_root) *
                                 wide_image(population.outline, field, own, flake.word, offset),
                             flake.word, with_hues);
                       }
                     });
  }
}

/// The single flakes' part of the factor on D, before `flake_gain`.
template <class Real>
GLINTKIT_INLINE HuedNdf<Real> single_flakes(const Population& population,
                                            const FlakeField<Real>& field, Real radius,
                                            const Vec2<Real>& uv, bool with_hues) {
  HuedNdf<Real> sum{0.0F, {0.0F, 0.0F}};
  if (any(radius > 0.0F)) {
    add_wide_flakes(population, field, radius, uv, with_hues, sum);
  } else {
    add_points<0>(population.sizes, field, uv, with_hues, sum);
    add_points<1>(population.sizes, field, uv, with_hues, sum);
  }
  return sum;
}

/// F of docs/flakes.md, whose mean is 1, and the same weighted by hue.
template <class Real>
GLINTKIT_INLINE HuedNdf<Real> flake_factor(const Population& population,
                                           const PixelEllipse<Real>& pixel,
                                           const FlakeLighting<Real>& lighting,
                                           const Vec2<Real>& uv, bool with_hues) {
  const GrainScale<Real> scale(pixel);
  const FlakeField<Real> field(population, pixel, lighting, scale.area);
  HuedNdf<Real> factor{0.0F, {0.0F, 0.0F}};
  if (any(field.flake_share > 0.0F)) {
    factor = single_flakes(population, field, pixel.flake_radius, uv, with_hues) * field.flake_gain;
  }
  if (any(field.flake_share < 1.0F)) {
    const GrainContrast<Real> contrast(field.grain_variance);
    factor = factor +
             GrainPoint<Real>(scale, uv, population.seed).at(lighting.half, contrast, with_hues) *
                 (1.0F - field.flake_share);
  }
  return factor;
}

}  // namespace glintkit::detail
