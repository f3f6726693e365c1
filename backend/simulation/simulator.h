// What the fit asks of a back end, for one image of a capture.
#pragma once

#include <span>
#include <vector>

#include "model/photograph/camera.h"
#include "model/photograph/paint.h"
#include "model/photograph/sparkle_bins.h"

namespace glintkit::detail {

/// Counters laid out by SparkleBins. They are whole numbers, so no order of work changes them.
using Histograms = std::vector<std::uint32_t>;

struct Rectangle {
  int x, y, width, height;

  Vec2<float> centre() const {
    return {static_cast<float>(2 * x + width) / 2, static_cast<float>(2 * y + height) / 2};
  }

  /// Calls visit(x, y, index) for each of its pixels, in an image whose rows are `pitch` long.
  template <class Visit>
  void each_pixel(std::int64_t pitch, Visit visit) const {
    for (int row = y; row < y + height; ++row) {
      for (int column = x; column < x + width; ++column) {
        visit(column, row, row * pitch + column);
      }
    }
  }
};

struct Frame {
  Geometry geometry;
  int width, height;
  float max_blur;                         // the widest blur that will be asked for
  Rectangle window{0, 0, width, height};  // the pixels to simulate

  /// As Lens takes it.
  template <class Real>
  GLINTKIT_INLINE Real field(Real x, Real y) const {
    const Vec2<float> centre{0.5F * static_cast<float>(width), 0.5F * static_cast<float>(height)};
    return (square(x - centre.x) + square(y - centre.y)) * (1 / dot(centre, centre));
  }
};

/// Everything that decides a simulated image.
struct Appearance {
  FlakeLobe flakes;
  PaintWeights paint;  // its flake_brightness weighs the lobe's mean, whatever the relative area
  Lens lens;
  Sensor sensor;
  int replicate;  // chooses the sparkle pattern and the noise
  /// Sparkles are drawn for this alpha, and then weighted to the flakes' own mean. So a fit can
  /// change the one without the other.
  Alpha pattern_alpha = flakes.alpha;

  bool operator==(const Appearance&) const = default;

  /// What the camera records there, without sparkle or noise.
  template <class Real>
  GLINTKIT_INLINE Real mean(const SurfacePoint<Real>& point, Real field) const {
    return sensor.respond(paint.radiance(point, flakes.mean_brdf(point.directions)) *
                          lens.transmission(field));
  }
};

class Simulator {
 public:
  virtual ~Simulator() = default;

  /// Counts the window of a whole photograph, and fixes how renders are counted: with the same
  /// bins, against the mean image of `reference`, and without the pixels that are NaN here.
  virtual Histograms observe(std::span<const float> photograph, const SparkleBins& bins,
                             const Appearance& reference) = 0;

  /// Neighbours in the batch that have the same flakes share their glint render.
  virtual std::vector<Histograms> simulate(std::span<const Appearance> batch) = 0;

  virtual std::vector<float> render(const Appearance& appearance) = 0;
};

}  // namespace glintkit::detail
