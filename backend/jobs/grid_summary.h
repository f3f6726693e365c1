// Mean, variance and histogram over UV, from one bounded block of the grid at a time.
#pragma once

#include <algorithm>

#include "backend/backend.h"

namespace glintkit::detail {

/// Each job owns the accumulators for one column of the block and every `parts`-th UV, so no sum
/// is shared and the result does not depend on timing.
struct AccumulateBlock {
  const float* block;
  std::int64_t uvs, columns, parts;
  const float* edges;
  int bins;
  double* sums;
  double* squares;
  std::uint32_t* counts;  // (bin, job)

  GLINTKIT_INLINE void operator()(std::int64_t job) const {
    const std::int64_t jobs = parts * columns;
    double sum = 0;
    double sum_of_squares = 0;
    for (std::int64_t i = job; i < uvs * columns; i += jobs) {
      const float value = block[i];
      sum += value;
      sum_of_squares += square<double>(value);
      if (bins > 0 && value >= edges[0] && value <= edges[bins]) {
        ++counts[bin_of(value) * jobs + job];
      }
    }
    sums[job] += sum;
    squares[job] += sum_of_squares;
  }

  /// As in NumPy, a bin holds its left edge, and the last holds both.
  GLINTKIT_INLINE int bin_of(float value) const {
    int bin = 0;
    for (int left = bins; left > 1; left -= left / 2) {
      bin += value >= edges[bin + left / 2] ? left / 2 : 0;
    }
    return bin;
  }
};

template <class Device>
GridSummary summarize_grid(Device& device, LobeKernels& lobe, const Grid& grid,
                           std::span<const float> edges, const Progress& progress) {
  const std::int64_t columns = grid.samples_per_uv();
  const int bins = std::max(static_cast<int>(edges.size()) - 1, 0);
  const std::int64_t block_uvs =
      std::clamp(Device::block_samples / columns, std::int64_t{1}, grid.uv_count);
  const std::int64_t most_jobs = lesser(Device::parallel_jobs, (1 << 24) / (bins + 1));
  const std::int64_t parts = lesser(ceil_div(most_jobs, columns), block_uvs);
  const std::int64_t jobs = parts * columns;

  auto block = device.template allocate<float>(block_uvs * columns);
  auto device_edges = device.template allocate<float>(bins + 1);
  auto moments = device.template allocate<double>(2 * jobs);
  auto counts = device.template allocate<std::uint32_t>(jobs * bins);
  device.upload(device_edges.data(), edges.data(), std::ssize(edges));
  device.zero(moments.data(), 2 * jobs);
  device.zero(counts.data(), jobs * bins);
  for (std::int64_t first = 0; first < grid.uv_count; first += block_uvs) {
    const Grid part = grid.part(first, lesser(block_uvs, grid.uv_count - first));
    lobe.grid(part, {{block.data(), Precision::float32, device.memory()}});
    device.for_each_index(
        AccumulateBlock{block.data(), part.uv_count, columns, parts, device_edges.data(), bins,
                        moments.data(), moments.data() + jobs, counts.data()},
        jobs);
    if (progress) {
      progress(static_cast<double>(first + part.uv_count) / static_cast<double>(grid.uv_count));
    }
  }

  std::vector<double> job_moments(2 * jobs);
  std::vector<std::uint32_t> job_counts(jobs * bins);
  device.download(job_moments.data(), moments.data(), 2 * jobs);
  device.download(job_counts.data(), counts.data(), jobs * bins);
  GridSummary summary{std::vector<double>(columns), std::vector<double>(columns),
                      std::vector<std::int64_t>(columns * bins)};
  const auto uvs = static_cast<double>(grid.uv_count);
  for (std::int64_t job = 0; job < jobs; ++job) {
    summary.mean[job % columns] += job_moments[job] / uvs;
    summary.variance[job % columns] += job_moments[jobs + job] / uvs;
  }
  for (std::int64_t column = 0; column < columns; ++column) {
    summary.variance[column] =
        std::max(summary.variance[column] - square(summary.mean[column]), 0.0);
  }
  const std::uint32_t* count = job_counts.data();
  for (int bin = 0; bin < bins; ++bin) {
    for (std::int64_t part = 0; part < parts; ++part) {
      for (std::int64_t column = 0; column < columns; ++column) {
        summary.histogram[column * bins + bin] += *count++;
      }
    }
  }
  return summary;
}

}  // namespace glintkit::detail
