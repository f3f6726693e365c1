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

  const std::uint32_t* reachable(const Table& table) override { return device_.reachable(table); }

  Scratch scratch(std::int64_t floats) override {
    const auto buffer = std::make_shared<typename Device::template Buffer<float>>(
        device_.template allocate<float>(floats));
    return {{buffer, buffer->data()}, device_.memory()};
  }

  std::vector<std::uint16_t> bake(const LutRecipe& recipe, const float* centres) override {
    return bake_table(device_, recipe, centres);
  }

  std::unique_ptr<Simulator> simulator(const GlintModel& glint, const LutTable& lut,
                                       const Frame& frame) override {
    return std::make_unique<DeviceSimulator<Device>>(device_, resident(glint, lut), frame);
  }

 protected:
  Device& device() { return device_; }

  GlintModel resident(GlintModel glint, const LutTable& lut) {
    glint.lut = lut.view_of(reachable(lut.pairs()));
    return glint;
  }

 private:
  Device device_;
};

}  // namespace glintkit
