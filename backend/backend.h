// The interface between the host library and the CPU and CUDA back ends.
//
// Work that is the same on both is written once, in templates over a Device, which provides:
//   Buffer<T>, allocate<T>(n), zero(pointer, n)      its memory
//   memory()                                         host_memory, or its GPU
//   upload(to, from, n), download(to, from, n)       copies from and to the host
//   upload_rows, download_rows                       the same for padded rows
//   reachable(list, copies), reachable(table)        inputs, where its kernels can read them
//   for_each_index(job, n)                           job(i), one index at a time
//   for_each_pixel(job, width, height, cost = 1)     job.at<Real>(x, y), a pack of x at a time,
//                                                    each as dear as `cost` plain pixels
#pragma once

#include <glintkit/lobe.h>

#include "backend/arrays/grid.h"
#include "backend/arrays/table.h"
#include "backend/jobs/operation.h"
#include "backend/simulation/simulator.h"
#include "backend/simulation/texture_jobs.h"

namespace glintkit::detail {

/// One NormalDistribution's kernels on one back end, which it borrows.
///
/// A call whose output is on the host returns when it is written. One whose output is on a GPU
/// may return sooner, in the order of the back end's stream.
class LobeKernels {
 public:
  virtual ~LobeKernels() = default;

  virtual void operate(const Operation& operation, const WideList& list, const OutputView& out) = 0;
  /// The bare lobe.
  virtual void list(Quantity quantity, const SampleList& list, const OutputView& out) = 0;
  /// The grid and the output are in the back end's memory.
  virtual void grid(const Grid& grid, const OutputView& out) = 0;
  /// For a fit, if the distribution is Fittable.
  virtual void draw(const TextureImage& image, int width, int height) = 0;
};

struct Scratch {
  std::shared_ptr<float> data;
  int memory;

  OutputView output() const { return {{data.get(), Precision::float32, memory}}; }
};

/// What is the same for every distribution.
class Backend {
 public:
  virtual ~Backend() = default;

  /// host_memory, or its GPU.
  virtual int memory() const = 0;
  /// Where a job finds a table.
  virtual const std::uint32_t* reachable(const Table& table) = 0;
  /// Room for what one pass leaves to the next.
  virtual Scratch scratch(std::int64_t floats) = 0;

  /// The axes and the output may be on the host.
  virtual void grid(LobeKernels& lobe, Quantity quantity, const GridAxes& axes,
                    const OutputView& out) = 0;
  virtual GridSummary summarize(LobeKernels& lobe, Quantity quantity, const GridAxes& axes,
                                std::span<const float> edges, const Progress& progress) = 0;

  /// It borrows this back end.
  virtual std::unique_ptr<Simulator> simulator(LobeFor lobe_for, const Frame& frame) = 0;

  /// The median seconds to fill, and to copy, this many bytes of the back end's memory.
  struct MemoryTimes {
    double fill, copy;
    double to_host = 0, from_host = 0;  // over the bus, with pinned memory
  };
  virtual MemoryTimes time_memory(std::int64_t bytes) = 0;
};

}  // namespace glintkit::detail
