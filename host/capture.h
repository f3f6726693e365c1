// Photographs of one sample, with what is known of how they were taken.
#pragma once

#include <span>
#include <vector>

#include "host/rig.h"

namespace glintkit {

struct Photograph {
  std::span<const float> pixels;  // (height, width, channels), linear; borrowed
  int channels;                   // 1, or 3 with sRGB primaries
  Rig rig;
  std::span<const std::uint8_t> mask;  // zero where a pixel is left out; empty to use all

  /// What a unit of radiance records under an irradiance of 1. If none is given it is fitted.
  std::optional<double> exposure;
  double exposure_error = 0;  // its relative standard deviation
  /// Photographs with the same number share a lens and a tone curve.
  int camera = 0;
  bool is_flat_fielded = false;
  /// Made for a display, and so through a tone curve of the camera's own.
  bool is_display_encoded = false;
  /// Developed from a colour mosaic with nothing else done to it.
  bool is_demosaiced = false;
  /// Fainter texture, relative to the brightness around it, may be the work of the encoding.
  double least_contrast = 0;

  std::optional<double> mm_per_uv;
  std::optional<double> lamp_deg;  // a flat disc's diameter, from the sample's middle
};

using Capture = std::vector<Photograph>;

/// Throws if a photograph of this size cannot be fitted, so that a reader can refuse before it
/// reads.
void check_photograph_size(std::int64_t width, std::int64_t height);

}  // namespace glintkit
