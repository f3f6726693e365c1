// What the fit asks of a back end, for one image of a capture.
#pragma once

#include <span>
#include <vector>

#include "model/camera.h"
#include "model/scene.h"
#include "model/sparkle_bins.h"

namespace glintkit {

/// Counters laid out by SparkleBins. They are whole numbers, so no order of work changes them.
using Histograms = std::vector<std::uint32_t>;

struct Frame {
  Geometry geometry;
  int width, height;
  float max_blur;  // the widest blur that will be asked for
};

/// Everything that decides a simulated image.
struct Appearance {
  float alpha;
  float log_density;
  Paint paint;
  float blur;
  Sensor sensor;
  int replicate;  // chooses the sparkle pattern and the noise
};

class Simulator {
 public:
  virtual ~Simulator() = default;

  /// Counts a photograph, and fixes how renders are counted: with the same bins, against the mean
  /// image of `reference`, and without the pixels that are NaN here.
  virtual Histograms observe(std::span<const float> photograph, const SparkleBins& bins,
                             const Appearance& reference) = 0;

  /// Neighbours in the batch that have the same flakes share their glint render.
  virtual std::vector<Histograms> simulate(std::span<const Appearance> batch) = 0;

  virtual std::vector<float> render(const Appearance& appearance) = 0;
};

}  // namespace glintkit
