// How much pixels differ, by the distance between them. Noise differs fully from one pixel to the
// next; sparkle only as the distance outgrows the blur.
#pragma once

#include "host/fit/photograph/prepared.h"

namespace glintkit::detail {

/// Of one block, along x and along y.
struct Variogram {
  static constexpr std::array lags{1, 2, 3, 4, 6, 8, 12, 16, 24, 32};
  using Values = std::array<double, lags.size()>;

  Values halved_squares{};  // summed over pairs
  Values pairs{};

  void add(const Variogram& other, double weight);
};

/// One for each block, up to the lags that this blur needs. `trend(x, y)` is the smooth image.
std::vector<Variogram> variograms(const PreparedPhotograph& shot, double blur,
                                  const std::function<double(float, float)>& trend);

/// The sparkle's covariance, summed over all offsets, which no blur changes: the variance of a
/// pixel's worth of flakes. It is at least zero.
double sparkle_power(const Variogram& variogram);

}  // namespace glintkit::detail
