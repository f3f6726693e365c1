// What every bare lobe can do, whatever its distribution of normals.
#pragma once

#include <glintkit/evaluation.h>
#include <glintkit/terms.h>

#include <span>

namespace glintkit {

namespace detail {
class LobeDefinition;
}

/// uv is (..., 2), footprint (..., 2, 2) with rows duv/dx and duv/dy, light and view (..., 3).
struct GlintArrays {
  ArrayView uv, footprint, light, view;
};

/// Statistics over UV, for each (footprint, light, view).
struct GridSummary {
  std::vector<double> mean, variance;
  std::vector<std::int64_t> histogram;  // (footprint, light, view, bin)
};

/// A distribution of normals with its parameters, such as a Glint. Its BRDF has F = 1. It never
/// changes, so copies and threads may share it.
class Lobe {
 public:
  explicit Lobe(std::shared_ptr<const detail::LobeDefinition> definition)
      : definition_(std::move(definition)) {}

  /// The arrays broadcast against each other.
  Evaluation list(Quantity quantity, const GlintArrays& arrays) const;

  /// Every combination. The shape is uv's leading axes, then (footprints, lights, views).
  Evaluation grid(Quantity quantity, const GlintArrays& arrays) const;

  /// Statistics of that grid over UV, in bounded memory. `edges` bound the histogram's bins.
  GridSummary summarize(Quantity quantity, const GlintArrays& arrays,
                        std::span<const float> edges = {}, const Device& device = {},
                        const Progress& progress = {}) const;

  const detail::LobeDefinition* operator->() const { return definition_.get(); }

 private:
  std::shared_ptr<const detail::LobeDefinition> definition_;
};

}  // namespace glintkit
