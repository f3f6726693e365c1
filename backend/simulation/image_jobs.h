// The per-pixel steps from a material to histogram keys.
#pragma once

#include "backend/arrays/plane.h"
#include "backend/simulation/simulator.h"

namespace glintkit::detail {

/// The pixels at (x, y) in the frame's window.
template <class Real>
struct Pixel {
  const Frame& frame;
  Real x, y;

  GLINTKIT_INLINE Pixel(const Frame& frame, int x, int y)
      : frame(frame),
        x(ramp<Real>(x + frame.window.x) + 0.5F),
        y(static_cast<float>(y + frame.window.y) + 0.5F) {}

  GLINTKIT_INLINE SurfacePoint<Real> point() const { return surface_point(frame.geometry, x, y); }
  GLINTKIT_INLINE Real field() const { return frame.field(x, y); }
};

/// The job runs over the image and a margin, so that blur has real pixels to read at the edges.
struct FlakeImage {
  FlakeLobe lobe;
  Frame frame;
  Vec2<float> shift;  // of the pattern, in pixels
  int margin;
  Plane<float> flakes;
};

/// The BRDF of a NormalDistribution, scaled to a coverage of 1.
template <class Normals>
struct DrawFlakes {
  Normals normals;
  FlakeImage image;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const auto& [lobe, frame, shift, margin, flakes] = image;
    const SurfacePoint<Real> point = Pixel<Real>(frame, x - margin, y - margin).point();
    const auto& [dx, dy] = point.footprint;
    const Vec2<Real> uv{point.uv.x + shift.x * dx.x + shift.y * dy.x,
                        point.uv.y + shift.x * dx.y + shift.y * dy.y};
    const Real value = normals.value(Quantity::brdf, lobe.tint, uv, point.footprint,
                                     lobe.turned(point.directions));
    store(flakes.at(x - margin, y - margin), value * (1 / normals.coverage()));
  }
};

struct Shade {
  Appearance appearance;
  Frame frame;
  int margin;
  Plane<float> flakes, radiance;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const Pixel<Real> pixel(frame, x - margin, y - margin);
    const SurfacePoint<Real> point = pixel.point();
    const Real brdf = load<Real>(flakes.at(x - margin, y - margin)) *
                      appearance.flakes.over_lobe_of(appearance.pattern_alpha, point.directions);
    store(radiance.at(x - margin, y - margin),
          appearance.paint.radiance(point, brdf) * appearance.lens.transmission(pixel.field()));
  }
};

/// Covers the blur's radius above and below the image, which Expose reads.
struct BlurRows {
  Lens lens;
  Frame frame;
  Plane<float> radiance, blurred;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const int row = y - lens.radius();
    store(blurred.at(x, row),
          lens.blurred(radiance.at(x, row), 1, Pixel<Real>(frame, x, row).field()));
  }
};

struct Expose {
  Lens lens;
  Sensor sensor;
  Frame frame;
  std::uint32_t noise_key;
  Plane<float> blurred, image;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const Bits<Real> pixel = Floor(ramp<Real>(x)).bits() + (static_cast<std::uint32_t>(y) << 16U);
    const Real signal =
        lens.blurred(blurred.at(x, y), blurred.pitch, Pixel<Real>(frame, x, y).field());
    store(image.at(x, y), sensor.record(signal, sensor.deviate<Real>(pixel, noise_key)));
  }
};

/// Each pixel's place among the rings, NaN where the photograph is, and the mean image that
/// brightness is set against.
struct DrawGuides {
  Appearance appearance;
  SparkleBins bins;
  Frame frame;
  Plane<float> photograph, place, reference;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const Pixel<Real> pixel(frame, x, y);
    const SurfacePoint<Real> point = pixel.point();
    store(place.at(x, y),
          bins.place(appearance.flakes.round_slope(point.directions), pixel.field()) +
              0.0F * load<Real>(photograph.at(x, y)));
    store(reference.at(x, y), appearance.mean(point, pixel.field()));
  }
};

struct Halve {
  Plane<float> fine, coarse;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const float* top = fine.at(2 * x, 2 * std::int64_t{y});
    const float* bottom = top + fine.pitch;
    store(coarse.at(x, y), 0.25F * (load<Real>(top, 2) + load<Real>(top + 1, 2) +
                                    load<Real>(bottom, 2) + load<Real>(bottom + 1, 2)));
  }
};

/// Runs over the pixels that have four neighbours, and writes two lines of keys for each line.
struct FindKeys {
  SparkleBins bins;
  int scale;
  int inner_width;
  Plane<float> image, place, reference;
  Plane<std::uint16_t> keys;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const float* pixel = image.at(x + 1, y + 1);
    const Real value = load<Real>(pixel);
    const Real around = 0.25F * (load<Real>(pixel - 1) + load<Real>(pixel + 1) +
                                 load<Real>(pixel - image.pitch) + load<Real>(pixel + image.pitch));
    const Real own_place = select(ramp<Real>(x) < static_cast<float>(inner_width),
                                  load<Real>(place.at(x + 1, y + 1)), not_a_number);
    // Coarse pixels are so alike that they may all share a bin, and their mean would move in steps.
    const Real turn = ramp<Real>(x) * 0.75487767F + static_cast<float>(y) * 0.56984029F;
    const Real dither = scale > 0 ? turn - Floor(turn).value() - 0.5F : Real(0.0F);
    std::uint16_t* line = keys.at(x, 2 * std::int64_t{y});
    store(line, bins.key(scale, Measure::brightness, own_place, value,
                         load<Real>(reference.at(x + 1, y + 1)), dither));
    store(line + keys.pitch, bins.key(scale, Measure::contrast, own_place, value, around));
  }
};

}  // namespace glintkit::detail
