// What the fit asks of a back end, for one frame.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "backend/simulation/frame.h"
#include "backend/simulation/zone_sums.h"
#include "model/photograph/appearance.h"

namespace glintkit::detail {

class LobeKernels;

/// The lobe that draws a texture of flakes or glints.
using LobeFor = std::function<std::unique_ptr<LobeKernels>(const DrawnTexture&)>;

class Simulator {
 public:
  virtual ~Simulator() = default;

  /// Fixes, once, how images are summed: over these zones, against the mean image of `reference`.
  virtual void divide(const Zones& zones, const Appearance& reference) = 0;

  /// Of a whole photograph, in a frame that is not thinned. `used` is NaN where it is left out.
  virtual ZoneSums observe(std::span<const float> pixels, std::span<const float> used,
                           const Vec3<float>& white) = 0;

  /// Neighbours in the batch that have the same texture share its drawing and its blur.
  virtual std::vector<ZoneSums> simulate(std::span<const Appearance> batch) = 0;

  /// As (rows, columns, channels).
  virtual std::vector<float> render(const Appearance& appearance) = 0;
};

}  // namespace glintkit::detail
