// The per-pixel steps from a material to histogram keys.
#pragma once

#include "backend/plane.h"
#include "backend/simulator.h"

namespace glintkit {

template <class Real>
GLINTKIT_INLINE SurfacePoint<Real> pixel_point(const Geometry& geometry, int x, int y) {
  return surface_point(geometry, ramp<Real>(x) + 0.5F, Real(static_cast<float>(y) + 0.5F));
}

/// The job runs over the image and a margin, so that blur has real pixels to read at the edges.
struct RenderFlakes {
  GlintModel glint;
  Geometry geometry;
  Vec2<float> shift;  // of the pattern, in pixels
  int margin;
  Plane<float> flakes;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const SurfacePoint<Real> point = pixel_point<Real>(geometry, x - margin, y - margin);
    const auto& [dx, dy] = point.footprint;
    const Vec2<Real> uv{point.uv.x + shift.x * dx.x + shift.y * dy.x,
                        point.uv.y + shift.x * dx.y + shift.y * dy.y};
    store(flakes.at(x - margin, y - margin),
          glint_value(glint, Quantity::brdf, uv, point.footprint, point.directions));
  }
};

struct Shade {
  Paint paint;
  Geometry geometry;
  int margin;
  Plane<float> flakes, radiance;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const SurfacePoint<Real> point = pixel_point<Real>(geometry, x - margin, y - margin);
    store(radiance.at(x - margin, y - margin),
          paint.radiance(point, load<Real>(flakes.at(x - margin, y - margin))));
  }
};

/// Covers the kernel's radius above and below the image, which Expose reads.
struct BlurRows {
  BlurKernel kernel;
  Plane<float> radiance, blurred;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const int row = y - kernel.radius();
    store(blurred.at(x, row), kernel.apply<Real>(radiance.at(x, row), 1));
  }
};

struct Expose {
  BlurKernel kernel;
  Sensor sensor;
  std::uint32_t noise_key;
  Plane<float> blurred, image;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const Bits<Real> pixel = Floor(ramp<Real>(x)).bits() + (static_cast<std::uint32_t>(y) << 16U);
    const Real signal = kernel.apply<Real>(blurred.at(x, y), blurred.pitch);
    store(image.at(x, y), sensor.record(signal, random_word(pixel, noise_key)));
  }
};

/// Each pixel's slope, NaN where the photograph is, and the mean image that brightness is set
/// against.
struct DrawGuides {
  Appearance appearance;
  Alpha alpha;
  Geometry geometry;
  Plane<float> photograph, slope, reference;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const SurfacePoint<Real> point = pixel_point<Real>(geometry, x, y);
    store(slope.at(x, y), point.slope() + 0.0F * load<Real>(photograph.at(x, y)));
    store(reference.at(x, y),
          min(appearance.paint.mean_radiance(point, alpha), appearance.sensor.white));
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
  Plane<float> image, slope, reference;
  Plane<std::uint16_t> keys;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const float* pixel = image.at(x + 1, y + 1);
    const Real value = load<Real>(pixel);
    const Real around = 0.25F * (load<Real>(pixel - 1) + load<Real>(pixel + 1) +
                                 load<Real>(pixel - image.pitch) + load<Real>(pixel + image.pitch));
    const Real own_slope = select(ramp<Real>(x) < static_cast<float>(inner_width),
                                  load<Real>(slope.at(x + 1, y + 1)), as_float(0x7FC00000U));
    std::uint16_t* line = keys.at(x, 2 * std::int64_t{y});
    store(line, bins.key(scale, Measure::brightness, own_slope, value,
                         load<Real>(reference.at(x + 1, y + 1))));
    store(line + keys.pitch, bins.key(scale, Measure::contrast, own_slope, value, around));
  }
};

}  // namespace glintkit
