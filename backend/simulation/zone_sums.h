// What is summed over an image. A photograph and a render never share their sparkles' places, so
// the fit compares sums over zones, at each of several scales.
#pragma once

#include <vector>

namespace glintkit::detail {

/// X, Y and Z are a pixel's over the luminance of a smooth reference image. Lightness is sqrt(Y),
/// redness sqrt(X) - sqrt(Y) and yellowness sqrt(Y) - sqrt(Z), much as in CIELAB. A band is the
/// difference between a pixel's value and that of the mean of four around it. b is lightness's.
namespace sum {
enum Name : int {  // NOLINT(performance-enum-size): they are indices
  pixels,
  lightness,
  root_band,       // the root of |b| over the sum of the two lightnesses
  band,            // |b|
  square_band,     // b^2
  signed_band,     // b |b|
  linear_power,    // the square of Y's band
  across_squared,  // of the contrast between the pixels on the left and on the right
  down_squared,
  across_by_down,
  redness,  // this and the rest only in colour
  yellowness,
  red_band,  // their bands' sizes
  yellow_band,
  red_by_band,  // their bands times b
  yellow_by_band,
  count,
};
}
static_assert(sum::count == 16, "SumZones takes a whole number of packs");

/// As (scale, zone, sum::count).
using ZoneSums = std::vector<float>;

/// At scale k, the four around a pixel are 2^k of the photograph's pixels from it. Each scale is
/// cut into square cells, and a cell is in one zone or in none.
struct Zones {
  static constexpr int most_scales = 7;

  /// A scale works on the level of a pyramid that averages 2^level x 2^level pixels.
  static int level_of(int scale) { return scale > 0 ? scale - 1 : 0; }

  /// Neighbouring cells of one zone.
  struct Run {
    int row;           // of cells
    int first, count;  // columns of pixels
  };

  int count;
  std::vector<int> cell_sides;  // for each scale, in its level's pixels
  std::vector<Run> runs;        // by scale, and then by zone
  std::vector<int> first_runs;  // of each of those, and one past the last
  float dark;                   // added to both sides of every ratio, so that black is finite

  int scales() const { return static_cast<int>(cell_sides.size()); }
};

}  // namespace glintkit::detail
