// From what a lab records to one clean photograph: brackets, dark frames, flat fields, white tiles.
#pragma once

#include <span>
#include <vector>

#include "host/capture/block_map.h"
#include "host/capture/rig.h"

namespace glintkit::detail {

/// Linear pixels as (height, width, channels). Both spans are borrowed.
struct Recording {
  std::span<const float> pixels;
  std::span<const float> dark;  // the same with the light off, or empty
  double exposure = 1;
};

struct ImageShape {
  int width, height, channels;
};

/// How the light and the lens shade an even surface. It is smooth, so it adds no noise.
class Shading {
 public:
  /// Of an evenly lit surface. It leaves colours as they are.
  static Shading of_flat_field(const Recording& flat, ImageShape shape,
                               std::span<const std::uint8_t> mask);

  /// Of a matt white tile in the sample's place. It makes the tile grey.
  static Shading of_white_tile(const Recording& tile, int channels, const Rig& rig,
                               std::span<const std::uint8_t> mask);

  /// What the surface records, under an irradiance of 1, where its shading is 1.
  double level() const { return peaks_.front(); }

  /// At most 1. NaN where the mask left nothing to measure.
  float at(int x, int y, int channel) const {
    return std::min(channels_[channel].at(x, y) / peaks_[channel], 1.0F);
  }

 private:
  Shading(const char* name, const Recording& even, ImageShape shape,
          std::span<const std::uint8_t> mask, const Geometry* lit_by);

  std::vector<BlockMap> channels_;
  std::vector<float> peaks_;
};

/// Merges brackets into the units of the shortest, less their dark frames and any shading. Pixels
/// that every bracket clips come out at one level, which no other exceeds.
std::vector<float> develop(std::span<const Recording> brackets, ImageShape shape,
                           std::span<const std::uint8_t> mask, const Shading* shading);

}  // namespace glintkit::detail
