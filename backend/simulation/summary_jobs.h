// The per-pixel steps from an image to its ZoneSums.
#pragma once

#include "backend/simulation/frame.h"
#include "backend/simulation/zone_sums.h"
#include "model/photograph/appearance.h"

namespace glintkit::detail {

/// One over the luminance of the mean image, which takes the highlight's shape out of the bands.
struct DrawReference {
  Appearance appearance;
  Frame frame;
  float dark;
  Plane<float> scale;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const Vec2<Real> pixel = frame.pixel<Real>(x, y);
    store(scale.at(x, y), 1.0F / (luminance(appearance.mean(pixel, frame.field(pixel))) + dark));
  }
};

/// Clips a photograph's interleaved channels as renders are, and makes them NaN where `used` is.
struct Unpack {
  Plane<float> pixels, used;
  Vec3<float> white;
  Channels image;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const Real taint = 0.0F * load<Real>(used.at(x, y));
    const auto channel = [&](int c, float most) {
      const float* own = pixels.at(x * image.count + c % image.count, y);
      return clamp(load<Real>(own, image.count), 0.0F, most) + taint;
    };
    image.write<Real>(x, y, {channel(0, white.x), channel(1, white.y), channel(2, white.z)});
  }
};

/// From linear sRGB to Y, X and Z, each 1 for the reference's grey.
struct Relate {
  Channels image, related;
  Plane<float> scale;
  float dark;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const Vec3<Real> rgb = image.read<Real>(x, y) + grey<Real>(dark);
    const Vec3<Real> yxz{luminance(rgb), dot(rgb, in_lanes<Real>({0.4339F, 0.3762F, 0.1899F})),
                         dot(rgb, in_lanes<Real>({0.0178F, 0.1095F, 0.8727F}))};
    related.write(x, y, yxz * load<Real>(scale.at(x, y)));
  }
};

struct Halve {
  Channels fine, coarse;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    for (int c = 0; c < fine.count; ++c) {
      const float* top = fine.at(2 * x, 2 * y, c);
      const float* bottom = top + fine.first.pitch;
      store(coarse.at(x, y, c), 0.25F * (load<Real>(top, 2) + load<Real>(top + 1, 2) +
                                         load<Real>(bottom, 2) + load<Real>(bottom + 1, 2)));
    }
  }
};

/// Sums each column of one row of cells. A pixel counts if it and those around it are all in use.
struct SumColumns {
  Channels image;
  int width, height, cell_side;
  int reach;          // from a pixel to the four around it
  Plane<float> sums;  // sum::count rows for each row of cells

  template <class Real>
  GLINTKIT_INLINE void at(int x, int cell_row) const {
    image.count == 1 ? add_up<Real, sum::redness>(x, cell_row)
                     : add_up<Real, sum::count>(x, cell_row);
  }

 private:
  template <class Real, int Count>
  GLINTKIT_INLINE void add_up(int x, int cell_row) const {
    Real totals[Count];
    GLINTKIT_UNROLL
    for (int n = 0; n < Count; ++n) {
      totals[n] = 0.0F;
    }
    const Mask<Real> is_inside =
        ramp<Real>(x - reach) >= 0.0F && ramp<Real>(x + reach) < static_cast<float>(width);
    const auto end =
        static_cast<int>(lesser((cell_row + 1) * std::int64_t{cell_side}, height - reach));
    for (int y = cell_row * cell_side > reach ? cell_row * cell_side : reach; y < end; ++y) {
      const auto with_neighbours = [&](int channel) {
        const float* pixel = image.at(x, y, channel);
        const std::int64_t pitch = reach * image.first.pitch;
        return Vec2<Real>{load<Real>(pixel),
                          0.25F * (load<Real>(pixel - reach) + load<Real>(pixel + reach) +
                                   load<Real>(pixel - pitch) + load<Real>(pixel + pitch))};
      };
      const Vec2<Real> linear = with_neighbours(0);
      const Mask<Real> counts = is_inside && linear.x + linear.y > 0.0F;
      const auto kept = [&](const Vec2<Real>& v) { return select(counts, v, {0.0F, 0.0F}); };
      const auto roots = [&](const Vec2<Real>& v) { return Vec2<Real>{sqrt(v.x), sqrt(v.y)}; };
      const auto add = [&](int name, Real value) { totals[name] = totals[name] + value; };
      const Vec2<Real> light = kept(linear), root = roots(light);
      const Real band = root.x - root.y;
      add(sum::pixels, select(counts, Real(1.0F), 0.0F));
      add(sum::lightness, root.x);
      add(sum::root_band, sqrt(abs(band) / (root.x + root.y + 1e-6F)));
      add(sum::band, abs(band));
      add(sum::square_band, square(band));
      add(sum::signed_band, band * abs(band));
      add(sum::linear_power, square(light.x - light.y));
      const auto contrast = [&](std::int64_t offset) {
        const Real ahead = load<Real>(image.at(x, y) + offset);
        const Real behind = load<Real>(image.at(x, y) - offset);
        return select(counts, (ahead - behind) / (ahead + behind), 0.0F);
      };
      const Real across = contrast(reach), down = contrast(reach * image.first.pitch);
      add(sum::across_squared, square(across));
      add(sum::down_squared, square(down));
      add(sum::across_by_down, across * down);
      if constexpr (Count == sum::count) {
        const Vec2<Real> red = roots(kept(with_neighbours(1)));
        const Vec2<Real> blue = roots(kept(with_neighbours(2)));
        const Real red_band = red.x - red.y - band, yellow_band = band - (blue.x - blue.y);
        add(sum::redness, red.x - root.x);
        add(sum::yellowness, root.x - blue.x);
        add(sum::red_band, abs(red_band));
        add(sum::yellow_band, abs(yellow_band));
        add(sum::red_by_band, red_band * band);
        add(sum::yellow_by_band, yellow_band * band);
      }
    }
    GLINTKIT_UNROLL
    for (int n = 0; n < Count; ++n) {
      store(sums.at(x, cell_row * sum::count + n), totals[n]);
    }
  }
};

/// Here x is the sum's name, and y a zone at a scale. Its order is fixed, so every run gives the
/// same bits.
struct SumZones {
  Plane<float> columns[Zones::most_scales];
  int zones;
  const Zones::Run* runs;
  const int* first_runs;
  float* sums;

  template <class Real>
  GLINTKIT_INLINE void at(int name, int zone) const {
    const Plane<float> own = columns[zone / zones];
    Real total = 0.0F;
    for (int i = first_runs[zone]; i < first_runs[zone + 1]; ++i) {
      const Zones::Run run = runs[i];
      const float* column = own.at(run.first, run.row * sum::count + name);
      Real part = 0.0F;
      for (int x = 0; x < run.count; ++x) {
        part = part + load<Real>(column + x, own.pitch);
      }
      total = total + part;
    }
    store(sums + std::int64_t{zone} * sum::count + name, total);
  }
};

}  // namespace glintkit::detail
