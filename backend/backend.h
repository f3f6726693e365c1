// The one interface between the host library and the CPU and CUDA back ends.
//
// Work that is the same on both is written once, in templates over a Device, which provides:
//   Buffer<T>, allocate<T>(n), zero(pointer, n)      its memory
//   memory()                                         host_memory, or its GPU
//   upload(to, from, n), download(to, from, n)       copies from and to the host
//   upload_rows, download_rows                       the same for padded rows
//   reachable(list, copies), reachable(table)        inputs, where its kernels can read them
//   for_each_index(job, n)                           job(i), one index at a time
//   for_each_pixel(job, width, height)               job.at<Real>(x, y), a pack of x at a time
//   histogram(keys, n, counters, bins)               counts the keys below `bins`
//   grid(glint, lut, grid, output)                   its own schedule for dense grids
#pragma once

#include <variant>

#include "backend/grid.h"
#include "backend/lut_table.h"
#include "backend/operation.h"
#include "backend/simulator.h"
#include "model/lut_recipe.h"

namespace glintkit {

using AnySmoothModel =
    std::variant<SmoothModel<Ggx, 1>, SmoothModel<Ggx, 3>, SmoothModel<Beckmann, 1>,
                 SmoothModel<Beckmann, 3>, BareModel<Workflow::default_lit>,
                 BareModel<Workflow::cook_torrance>>;

inline int channel_count(const AnySmoothModel& model) {
  return std::visit([](const auto& chosen) { return chosen.channels; }, model);
}

/// Statistics over UV, for each (footprint, light, view).
struct GridSummary {
  std::vector<double> mean, variance;
  std::vector<std::int64_t> histogram;  // (footprint, light, view, bin)
};

struct Scratch {
  std::shared_ptr<float> data;
  int memory;

  Output output() const { return {data.get(), Precision::float32, memory}; }
};

/// Called with the share done. An exception from it cancels the call.
using Progress = std::function<void(double)>;

/// A call whose output is on the host returns when it is written. One whose output is on a GPU
/// may return sooner, in the order of the back end's stream.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual void evaluate(const AnySmoothModel& model, const SampleList& list, const Output& out) = 0;
  virtual void evaluate(const GlintModel& glint, const LutTable& lut, Quantity quantity,
                        const SampleList& list, const Output& out) = 0;
  virtual void evaluate(const Operation& operation, const WideList& list, const Output& out) = 0;
  virtual void grid(const GlintModel& glint, const LutTable& lut, Quantity quantity,
                    const GridAxes& axes, const Output& out) = 0;
  virtual GridSummary summarize(const GlintModel& glint, const LutTable& lut, Quantity quantity,
                                const GridAxes& axes, std::span<const float> edges,
                                const Progress& progress) = 0;

  /// Where a job finds a table.
  virtual const std::uint32_t* reachable(const Table& table) = 0;
  /// Room for what one pass leaves to the next.
  virtual Scratch scratch(std::int64_t floats) = 0;

  /// `centres` is (gaussians, rows), or null for stratified ones.
  virtual std::vector<std::uint16_t> bake(const LutRecipe& recipe, const float* centres) = 0;

  /// It borrows this back end and the LUT.
  virtual std::unique_ptr<Simulator> simulator(const GlintModel& glint, const LutTable& lut,
                                               const Frame& frame) = 0;

  /// The median seconds to fill, and to copy, this many bytes of the back end's memory.
  struct MemoryTimes {
    double fill, copy;
    double to_host = 0, from_host = 0;  // over the bus, with pinned memory
  };
  virtual MemoryTimes time_memory(std::int64_t bytes) = 0;
};

}  // namespace glintkit
