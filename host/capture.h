// Photographs of one sample, with their geometry.
#pragma once

#include <span>
#include <vector>

#include "model/scene.h"

namespace glintkit {

struct Photograph {
  std::span<const float> pixels;  // (height, width, channels), linear; borrowed
  int width, height;
  int channels;  // 1, or 3 with sRGB primaries
  /// The fit slides the eye and the light together, parallel to the sample, to meet the highlight.
  Geometry geometry;
  /// Fainter texture, relative to the brightness around it, may be the work of the encoding.
  double least_contrast = 0;
};

using Capture = std::vector<Photograph>;

/// Throws if a photograph of this size cannot be fitted, so that a reader can refuse before it
/// reads.
void check_photograph_size(std::int64_t width, std::int64_t height);

/// A flat sample that faces the camera, with the light at the lens. `fov_deg` is horizontal, and
/// the image is `uv_width` UV units wide.
Geometry flash_geometry(int width, int height, double fov_deg, double uv_width = 1);

/// The same geometry with the eye and the light moved so that the highlight is at this pixel.
Geometry with_highlight_at(Geometry geometry, const Vec2<float>& pixel);

/// The side, in UV units, of a square with the area of the image's middle pixel.
double pixel_size(const Photograph& photograph);

}  // namespace glintkit
