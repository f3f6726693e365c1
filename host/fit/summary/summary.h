// The numbers that the fit matches, taken from one photograph's ZoneSums.
#pragma once

#include <Eigen/Core>

#include "host/fit/summary/rings.h"

namespace glintkit::detail {

struct Statistic {
  /// b is the band of lightness: see ZoneSums.
  enum class Kind : std::uint8_t {
    brightness,  // log of a ring's mean: across rings, the shape of the lobes
    sector,      // a sector's, less its ring's: the highlight's place and anisotropy
    hue,         // a ring's mean redness or yellowness, over its lightness
    contrast,    // log of the typical |b| over lightness, which rare bright sparkles barely move
    spectrum,    // the contrast less that of the scale before: the blur and the noise
    amplitude,   // log E|b|, which is what the eye sees
    tails,       // log sqrt(E b^2) less the amplitude: how far the brightest stand out
    skew,        // E b|b| / E b^2: sparkles are bright specks, where a pattern is both ways
    power,       // log RMS of the band in linear light: the count, whatever the flakes' sizes
    direction,   // how far the texture runs along the axes, or the diagonals, as a grain or a weave
    color_contrast,  // as amplitude, for redness or yellowness
    color_share,     // that less the amplitude, which takes out the luck that they share
    sparkle_hue,     // the regression of that band on b: the sparkles' own colour
    count,
  };

  Kind kind;
  int scale;
  int first_ring, end_ring;
  int part;  // the sector; 0 for redness and 1 for yellowness; or 0 for axes and 1 for diagonals
  double pixels;  // in the photograph
  int photograph = 0;

  bool is_of_mean() const { return kind < Kind::contrast; }
};

class Summary {
 public:
  /// Takes the statistics for which both the photograph and the smallest render have the pixels.
  Summary(const Rings& rings, int channels, const ZoneSums& photograph, const ZoneSums& smallest);

  const std::vector<Statistic>& statistics() const { return statistics_; }
  Eigen::VectorXd measure(const ZoneSums& sums) const;

  /// Keeps the log of a band finite where an image is clipped, or flattened by compression.
  static constexpr double least_band = 1e-3;

 private:
  int rings_;
  std::vector<Statistic> statistics_;
};

}  // namespace glintkit::detail
