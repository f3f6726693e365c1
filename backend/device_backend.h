// Backend and LobeKernels, as far as a Device's primitives give them.
#pragma once

#include "backend/jobs/grid_summary.h"
#include "backend/simulation/device_simulator.h"

namespace glintkit::detail {

template <class Device>
class DeviceBackend : public Backend {
 public:
  template <class... Arguments>
  explicit DeviceBackend(Arguments... arguments) : device_(arguments...) {}

  Device& device() { return device_; }
  int memory() const override { return device_.memory(); }
  const std::uint32_t* reachable(const Table& table) override { return device_.reachable(table); }

  Scratch scratch(std::int64_t floats) override {
    const auto buffer = std::make_shared<typename Device::template Buffer<float>>(
        device_.template allocate<float>(floats));
    return {{buffer, buffer->data()}, device_.memory()};
  }

  void grid(LobeKernels& lobe, Quantity quantity, const GridAxes& axes,
            const OutputView& out) override {
    lobe.grid(PackedGrid(device_, axes, quantity).grid(), out);
  }

  GridSummary summarize(LobeKernels& lobe, Quantity quantity, const GridAxes& axes,
                        std::span<const float> edges, const Progress& progress) override {
    return summarize_grid(device_, lobe, PackedGrid(device_, axes, quantity).grid(), edges,
                          progress);
  }

  std::unique_ptr<Simulator> simulator(LobeFor lobe_for, const Frame& frame) override {
    return std::make_unique<DeviceSimulator<Device>>(device_, std::move(lobe_for), frame);
  }

 private:
  Device device_;
};

template <class Device>
Device& device_of(Backend& backend) {
  return static_cast<DeviceBackend<Device>&>(backend).device();
}

/// The schedule of a grid that shares no work. Its look is plain: see LobeKind::shares_grid.
template <class Device, class Normals>
void run_grid(Device& device, const Normals& normals, const Grid& grid, const OutputView& out) {
  run_list(device, normals, grid.quantity, grid.as_list(), out);
}

/// Each back end has a `run_operation` and a `run_list` for any distribution. One with a faster
/// schedule of its own overloads `run_list` or `run_grid`.
template <class Device, class Normals>
class DeviceLobeKernels final : public LobeKernels {
 public:
  DeviceLobeKernels(Backend& backend, const Normals& normals)
      : device_(device_of<Device>(backend)), normals_(normals) {}

  void operate(const Operation& operation, const WideList& list, const OutputView& out) override {
    run_operation(device_, normals_, operation, list, out);
  }
  void list(Quantity quantity, const SampleList& list, const OutputView& out) override {
    run_list(device_, normals_, quantity, list, out);
  }
  void grid(const Grid& grid, const OutputView& out) override {
    run_grid(device_, normals_, grid, out);
  }
  void draw(const TextureImage& image, int width, int height) override {
    if constexpr (requires { typename Normals::OneByOne; }) {
      if (image.texture.is_one_by_one) {
        using OneByOne = typename Normals::OneByOne;
        device_.for_each_pixel(DrawCells<OneByOne>{OneByOne(normals_), image}, width, height, 4);
        return;
      }
    }
    if constexpr (Fittable<Normals>) {
      device_.for_each_pixel(DrawSparkle<Normals>{normals_, image}, width, height, 4);
    }
  }

 private:
  Device& device_;
  Normals normals_;
};

}  // namespace glintkit::detail
