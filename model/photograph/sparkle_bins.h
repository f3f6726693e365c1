// How pixels are counted. A photograph and a render never share sparkle positions, so the fit
// compares histograms: one for each ring of slope, scale and measure.
#pragma once

#include "model/math/floor.h"

namespace glintkit::detail {

enum class Measure : std::uint8_t {
  brightness,  // log of a pixel over the smooth reference image
  contrast,    // log of a pixel over the mean of its four neighbours
};

struct SparkleBins {
  static constexpr int rings = 16;
  static constexpr int measures = 2;
  static constexpr int bins = 128;
  static constexpr int max_scales = 6;
  /// Bins are even in the signed square root of a log ratio: fine for faint sparkle, out to e^4.
  static constexpr float bins_per_root = bins / 4.0F;

  int scales;  // scale k averages 2^k x 2^k pixels
  /// What the rings span. Where the two are equal, rings follow the lens's field and not slope.
  float least_slope, most_slope;
  float rings_used;
  float dark;  // added to both sides of every ratio, so that black is finite

  /// The number of counters, which is also the key of a pixel that is not counted.
  GLINTKIT_INLINE int size() const { return first_key(scales, Measure::brightness, 0); }

  GLINTKIT_INLINE static int first_key(int scale, Measure measure, int ring) {
    return ((scale * measures + static_cast<int>(measure)) * rings + ring) * bins;
  }

  /// From 0 to 1 across the rings.
  template <class Real>
  GLINTKIT_INLINE Real place(Real slope, Real field) const {
    return most_slope > least_slope ? max(slope - least_slope, 0.0F) / (most_slope - least_slope)
                                    : field;
  }

  /// Rings are narrow near the highlight, where a coat changes quickly.
  template <class Real>
  GLINTKIT_INLINE Real ring(Real place) const {
    return min(Floor(sqrt(place) * rings_used).value(), rings_used - 1.0F);
  }

  /// A NaN value, reference or place is not counted. `dither` is in bins.
  template <class Real>
  GLINTKIT_INLINE Bits<Real> key(int scale, Measure measure, Real place, Real value, Real reference,
                                 Real dither = 0.0F) const {
    const Real ratio = (value + dark) / (reference + dark);
    const Real root = sqrt(abs(log2(ratio)) * (1 / log2_e)) * bins_per_root;
    const Real bin =
        clamp(select(ratio < 1.0F, -root, root) + bins / 2.0F + dither, 0.0F, bins - 1.0F);
    const Real key = static_cast<float>(first_key(scale, measure, 0)) +
                     ring(place) * static_cast<float>(bins) + Floor(bin).value();
    return Floor(select(ratio + place >= 0.0F, key, static_cast<float>(size()))).bits();
  }

  /// The log ratio at a position along a histogram, from 0 to `bins`.
  GLINTKIT_INLINE static double log_ratio(double position) {
    const double root = (position - bins / 2.0) / bins_per_root;
    return root * abs(root);
  }
};

}  // namespace glintkit::detail
