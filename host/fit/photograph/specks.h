// Measures a photograph's specks, and tells dust from sparkles by comparing them with one another.
#pragma once

#include "host/capture/block_map.h"
#include "host/fit/photograph/pyramid.h"

namespace glintkit::detail {

/// A peak (sign 1) or a pit (sign -1): a sparkle, noise, or dust.
struct Spot {
  Point centre;
  float sign;
  float base, height;  // the median around it, and how far it stands from that
  float texture;       // how far its surroundings stray the same way
  float narrow, wide;  // its least and greatest diameters at half its height
  float unclipped;     // the least that `narrow` could be without clipping
};

class Specks {
 public:
  /// `side` is the shorter one of the part in use. `highlight` need only be roughly right.
  Specks(const std::vector<PyramidLevel>& levels, float white, Point highlight, float side);

  /// At half their height. Where noise is stronger than sparkle, it is the noise's.
  float sparkle_width() const { return sparkle_width_; }

  /// A coat's highlight, or a narrow lobe, may be among these.
  std::vector<Spot> unlike_sparkles() const;

 private:
  int zone_of(float radius) const;
  BlockMap wide_sparkles_nearby() const;
  std::vector<float> bright_sparkles_beyond() const;

  int width_, height_;
  Point highlight_;
  float side_;
  std::vector<Spot> spots_;
  std::vector<Spot> tall_, central_;  // the tallest tenth, and those near the highlight
  float sparkle_width_;
};

}  // namespace glintkit::detail
