// One photograph, made ready for the fit.
#pragma once

#include <glintkit/fit.h>

#include "host/capture/rig.h"
#include "host/fit/photograph/blemishes.h"
#include "host/runtime/device.h"

namespace glintkit::detail {

/// The means of a small rectangle's pixels, where they are in use.
struct Block {
  Vec2<float> centre;
  double pixels;
  double luminance;
  double clipped;    // the share that is, in any channel
  double roughness;  // the fine contrast along its middle row
  Vec3<double> rgb;
};

struct PreparedPhotograph {
  const Photograph& given;
  Luminance luminance;
  Blemishes blemishes;           // NaN in the luminance, as masked pixels are
  Geometry geometry;             // as the rig has it
  Frame frame;                   // with a window on the pixels in use
  std::vector<Block> blocks;     // small near the highlight, large far from it
  Vec2<float> brightest;         // where
  double dark, typical, bright;  // quantiles of the mean brightness
  double noise_ceiling;          // relative, if noise made all the fine contrast of calm parts

  /// `blur` is the widest that a user asked for.
  PreparedPhotograph(const Photograph& photograph, double blur);

  double clipped_fraction() const;

  /// The range of `slope(point)` over the blocks.
  template <class Slope>
  Range span(const Geometry& geometry, Slope slope) const {
    Range range{INFINITY, 0};
    for (const Block& block : blocks) {
      const double own = slope(surface_point(geometry, block.centre.x, block.centre.y));
      range = {min(range.low, own), max(range.high, own)};
    }
    return range;
  }

  Range slopes(const Geometry& geometry) const {
    return span(geometry, [](const SurfacePoint<float>& point) { return point.slope(); });
  }
};

/// A photograph whose slopes span less shows one point of the lobe, and not its shape.
inline constexpr double least_slope_span = 0.02;

}  // namespace glintkit::detail
