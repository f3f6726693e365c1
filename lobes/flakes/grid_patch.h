// A patch of a grid: 16 neighbouring UVs with one footprint, under a light and a view in each lane.
//
// The UVs share all that depends on the direction, and each cell's flake is drawn once for them
// all. The directions share each UV's grain.
#pragma once

#include "backend/arrays/grid.h"
#include "backend/arrays/uv_bounds.h"
#include "lobes/flakes/distribution.h"

namespace glintkit::detail {

inline constexpr int patch_uv_count = patch_side * patch_side;
/// Flakes have no period. This only bounds the UVs while they are sorted.
inline constexpr float sorting_period = 0x1p20F;

/// What one UV of a patch has for every direction.
struct PatchUv {
  GrainPoint<float> grain;
  Vec2<float> uv;
  float taint;
  std::int64_t row;  // where its results start

  PatchUv() = default;

  /// UV `place` of the order. Places past the last repeat it, and write the same values again.
  GLINTKIT_INLINE PatchUv(const FlakesModel& flakes, const Grid& grid, const std::uint32_t* order,
                          std::int64_t place, std::int64_t footprint) {
    const std::uint32_t index = order[lesser(place, grid.uv_count - 1)];
    const PixelEllipse<float> pixel(grid.footprints[footprint], flakes.diameter);
    uv = grid.uv[index];
    grain = {GrainScale<float>(pixel), uv, flakes.population.seed};
    taint = detail::taint(uv) + pixel.taint;
    row = grid.row(index, footprint);
  }
};

/// A flake that may show in a patch.
template <class Real>
struct alignas(4 * sizeof(float)) alignas(Real) NearFlake {
  Vec2<Real> place;  // where the filter is the unit disc
  Real rank;
  Real weight;  // its bump and its tint
};

template <class Real>
class FlakePatch {
 public:
  GLINTKIT_INLINE FlakePatch(const FlakesModel& flakes, const Grid& grid,
                             const PatchUv (&uvs)[patch_uv_count], const UvBounds& bounds,
                             const PixelEllipse<Real>& pixel, Real grain_area,
                             const Directions<Real>& d)
      : flakes_(flakes),
        uvs_(uvs),
        bounds_(bounds),
        pixel_(pixel),
        tint_(grid.look.tint),
        is_tinted_(tint_.x != 0 || tint_.y != 0),
        mean_(flakes.mean_ndf(d)),
        scale_(flakes.scale(grid.quantity, d, mean_)),
        lighting_(flakes.lighting(d, mean_, flakes.angle2)),
        field_(flakes.population, pixel, lighting_, grain_area),
        whitened_(field_.uv, field_.vv, field_.determinant) {
    const Whitening<Real> from_uv = whitened_.in_cells(1.0F / pixel.unit);
    GLINTKIT_UNROLL
    for (int n = 0; n < patch_uv_count; ++n) {
      places_[n] = from_uv({uvs[n].uv.x - bounds.low.x, uvs[n].uv.y - bounds.low.y});
      sums_[n] = 0.0F;
    }
  }

  /// False where each UV is better left to itself: if flakes have a width, if the UVs lie too far
  /// apart to share cells, or if they lie too far out for their cells to be counted.
  GLINTKIT_INLINE bool shares_cells() const {
    constexpr float most_cells = 100;
    const Real per_side = 1.0F / (field_.level(0, {0.0F, 0.0F}, 0).side * pixel_.unit);
    const Vec2<float>& low = bounds_.low;
    const Vec2<float>& high = bounds_.high;
    const Real cells = ((high.x - low.x) * per_side + 3.0F) * ((high.y - low.y) * per_side + 3.0F);
    const Mask<Real> fits = cells < most_cells && (abs(low.x) + abs(low.y)) * per_side < 0x1p21F;
    return flakes_.diameter == 0 && !any(!fits && field_.flake_share > 0.0F);
  }

  /// Calls `visit(flake, is_near)` for each cell within reach of the UVs.
  template <class Visit>
  GLINTKIT_INLINE void each_flake(Visit visit) const {
    const Mask<Real> has_flakes = field_.flake_share > 0.0F;
    for (int step = 0; step < 2 && any(has_flakes); ++step) {
      const FlakeLevel<Real> level = field_.level(step, {bounds_.low.x, bounds_.low.y}, 0);
      const Whitening<Real> whitened = whitened_.in_cells(level.side);
      const Real per_side = 1.0F / (level.side * pixel_.unit);
      const Vec2<Real> extent{(bounds_.high.x - bounds_.low.x) * per_side,
                              (bounds_.high.y - bounds_.low.y) * per_side};
      level.each_flake(field_.reach / level.side, extent, has_flakes,
                       [&](const Flake<Real>& flake, const Vec2<Real>& offset, Mask<Real> is_near) {
                         Real weight = square(flake.bump_root);
                         if (is_tinted_) {
                           const Vec2<Real> hue = hue_of<Real>(flake.word);
                           weight = weight * (1.0F + tint_.x * hue.x + tint_.y * hue.y);
                         }
                         visit(NearFlake<Real>{whitened(offset), flake.rank, weight}, is_near);
                       });
    }
  }

  GLINTKIT_INLINE void add(const NearFlake<Real>& flake) {
    const Real light = flakes_.population.sizes.size(flake.rank) * flake.weight;
    GLINTKIT_UNROLL
    for (int n = 0; n < patch_uv_count; ++n) {
      const Vec2<Real> offset{flake.place.x - places_[n].x, flake.place.y - places_[n].y};
      sums_[n] = sums_[n] + light * square(inside_disc(offset));
    }
  }

  /// Adds the grain, once every flake has been added.
  GLINTKIT_INLINE void finish() {
    GLINTKIT_UNROLL
    for (Real& sum : sums_) {
      sum = sum * field_.flake_gain;
    }
    if (any(field_.flake_share < 1.0F)) {
      is_tinted_ ? add_grain<true>() : add_grain<false>();
    }
  }

  template <class Write>
  GLINTKIT_INLINE void each_value(Write write) const {
    GLINTKIT_UNROLL
    for (int n = 0; n < patch_uv_count; ++n) {
      write(uvs_[n].row,
            flakes_.template with_smooth_share<Real>({sums_[n], {0.0F, 0.0F}}, pixel_.has_area)
                        .plain *
                    scale_ +
                uvs_[n].taint);
    }
  }

 private:
  template <bool IsTinted>
  GLINTKIT_INLINE void add_grain() {
    const GrainContrast<Real> contrast(field_.grain_variance);
    GLINTKIT_UNROLL
    for (int n = 0; n < patch_uv_count; ++n) {
      const HuedNdf<Real> grain = uvs_[n].grain.at(lighting_.half, contrast, IsTinted);
      sums_[n] = sums_[n] + (1.0F - field_.flake_share) *
                                (IsTinted ? grain.channel({tint_.x, tint_.y}) : grain.plain);
    }
  }

  const FlakesModel& flakes_;
  const PatchUv (&uvs_)[patch_uv_count];
  UvBounds bounds_;
  const PixelEllipse<Real>& pixel_;
  Vec2<float> tint_;
  bool is_tinted_;
  Real mean_, scale_;
  FlakeLighting<Real> lighting_;
  FlakeField<Real> field_;
  Whitening<Real> whitened_;
  Vec2<Real> places_[patch_uv_count];
  Real sums_[patch_uv_count];
};

/// A grid's patches, numbered so that a task is a patch, a footprint and a run of directions.
struct FlakeTasks {
  static constexpr std::int64_t run = 1024;

  FlakesNormals flakes;
  Grid grid;
  const std::uint32_t* order;
  OutputView out;
  std::int64_t runs = ceil_div(grid.direction_count(), run);
  std::int64_t count = ceil_div(grid.uv_count, patch_uv_count) * grid.footprint_count * runs;

  /// Lanes beyond the last direction's run repeat it. `Lanes` is how a back end fills them:
  ///   width, Real                   the directions that it takes at a time, and their type
  ///   directions(grid, first)       those from `first` on
  ///   add_flakes(patch)             calls `add` for each near flake
  ///   write(out, first, end, each)  gives `each` a function of a row and its value
  template <class Lanes>
  GLINTKIT_INLINE void evaluate(std::int64_t task, const PatchUv (&uvs)[patch_uv_count],
                                const Lanes& lanes) const {
    using Real = typename Lanes::Real;
    const auto& [dx, dy] = grid.footprints[footprint_of(task)];
    const Footprint<Real> footprint{{dx.x, dx.y}, {dy.x, dy.y}};
    const PixelEllipse<Real> pixel(footprint, flakes.diameter);
    const Real grain_area = GrainScale<Real>(pixel).area;
    UvBounds bounds;
    for (const PatchUv& each : uvs) {
      bounds = bounds + UvBounds::of(each.uv);
    }
    const std::int64_t end = lesser((task % runs + 1) * run, grid.direction_count());
    for (std::int64_t first = task % runs * run; first < end; first += Lanes::width) {
      const Directions<Real> d = lanes.directions(grid, first);
      FlakePatch<Real> patch(flakes, grid, uvs, bounds, pixel, grain_area, d);
      if (patch.shares_cells()) {
        lanes.add_flakes(patch);
        patch.finish();
        lanes.write(out, first, end, [&](auto write) { patch.each_value(write); });
        continue;
      }
      GLINTKIT_NO_UNROLL
      for (const PatchUv& each : uvs) {
        const Real value = flakes.value<Real>(grid.quantity, {each.uv.x, each.uv.y}, footprint, d,
                                              0.0F, grid.look.tint);
        lanes.write(out, first, end, [&](auto write) { write(each.row, value); });
      }
    }
  }

  GLINTKIT_INLINE PatchUv uv_of(std::int64_t task, int n) const {
    return {flakes, grid, order, task / runs / grid.footprint_count * patch_uv_count + n,
            footprint_of(task)};
  }

  GLINTKIT_INLINE std::int64_t footprint_of(std::int64_t task) const {
    return task / runs % grid.footprint_count;
  }
};

}  // namespace glintkit::detail
