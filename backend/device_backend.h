#pragma once

#include "backend/backend.h"
#include "backend/bake.h"
#include "backend/device_simulator.h"
#include "backend/grid_summary.h"

namespace glintkit {

/// The part of a back end that needs only a Device's primitives.
template <class Device>
class DeviceBackend : public Backend {
 public:
  template <class... Arguments>
  explicit DeviceBackend(Arguments... arguments) : device_(arguments...) {}

  GridSummary summarize(const GlintModel& glint, const LutTable& lut, Quantity quantity,
                        const GridAxes& axes, std::span<const float> edges,
                        const Progress& progress) override {
    const PackedGrid packed(device_, axes, quantity);
    return summarize_grid(device_, resident(glint, lut), lut, packed.grid(), edges, progress);
  }

  std::vector<std::uint16_t> bake(const LutRecipe& recipe,
                                  std::span<const float> centres) override {
    return bake_table(device_, recipe, centres);
  }

  std::unique_ptr<Simulator> simulator(const GlintModel& glint, const LutTable& lut,
                                       const Frame& frame) override {
    return std::make_unique<DeviceSimulator<Device>>(device_, resident(glint, lut), frame);
  }

 protected:
  Device& device() { return device_; }

  GlintModel resident(GlintModel glint, const LutTable& lut) {
    glint.lut = device_.view(lut);
    return glint;
  }

 private:
  Device device_;
};

}  // namespace glintkit
