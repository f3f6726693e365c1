// Smooth lobes. Memory is the limit, so a thread has several samples' loads in flight.
#include "backend/device_backend.h"
#include "cuda/device.cuh"
#include "cuda/smooth/schedule.h"

namespace glintkit::detail::cuda {
namespace {

constexpr int block_threads = 128;
constexpr int thread_samples = 4;
constexpr int warp_samples = warp_size * thread_samples;

constexpr int outer_rows = 16;

using Vectors = Vec3<float>[thread_samples];

/// Sample k of a lane is sample 32 k + lane of the warp. Results pass through shared memory, so
/// that the warp writes whole lines of interleaved channels.
template <class Model>
__device__ void write_warp(const Model& model, const Vectors& lights, const Vectors& views,
                           int count, const OutputView& out) {
  constexpr int channels = Model::channels;
  __shared__ alignas(float4) float block_values[block_threads / warp_size][warp_samples * channels];
  float* values = block_values[threadIdx.x / warp_size];
  const int lane = threadIdx.x % warp_size;
#pragma unroll
  for (int k = 0; k < thread_samples; ++k) {
    float result[channels];
    model.evaluate(lights[k], views[k], result);
    for (int c = 0; c < channels; ++c) {
      values[(k * warp_size + lane) * channels + c] = result[c];
    }
  }
  __syncwarp();
  const auto address = reinterpret_cast<std::uintptr_t>(out.data);
  if (count == warp_samples && out.precision == Precision::float32 &&
      address % sizeof(float4) == 0) {
    for (int c = 0; c < channels; ++c) {
      __stcs(static_cast<float4*>(out.data) + c * warp_size + lane,
             reinterpret_cast<const float4*>(values)[c * warp_size + lane]);
    }
  } else {
    for (int i = lane; i < count * channels; i += warp_size) {
      out.write(i, values[i]);
    }
  }
  __syncwarp();
}

template <class Model>
__global__ void __launch_bounds__(block_threads)
    smooth_list_kernel(const __grid_constant__ Model model, const __grid_constant__ SampleList list,
                       const OutputView out) {
  const int lane = threadIdx.x % warp_size;
  const std::int64_t first = thread_index() / warp_size * warp_samples;
  if (first >= list.count) {
    return;
  }
  const int count = static_cast<int>(lesser(list.count - first, warp_samples));
  Vectors lights;
  Vectors views;
  const auto read = [&](int k, const Cursor<2>& cursor) {
    lights[k] = list.vector_at(SampleList::light, cursor.sample[0]);
    views[k] = list.vector_at(SampleList::view, cursor.sample[1]);
  };
  if (Cursor<2> cursor = list.locate<2>(first);
      count == warp_samples && cursor.left_in_row >= warp_samples) {
#pragma unroll
    for (int k = 0; k < thread_samples; ++k) {
      for (int n = 0; n < 2; ++n) {
        cursor.sample[n] += (k == 0 ? lane : warp_size) * list.operands[n].stride[0];
      }
      read(k, cursor);
    }
  } else {
#pragma unroll
    for (int k = 0; k < thread_samples; ++k) {
      read(k, list.locate<2>(first + ::min(k * warp_size + lane, count - 1)));
    }
  }
  write_warp(model, lights, views, count, out.from(first * Model::channels));
}

/// Every light with every view. A warp keeps its views, and all that follows from them alone, in
/// registers while it goes through several lights.
template <class Model>
__global__ void __launch_bounds__(block_threads)
    smooth_grid_kernel(const __grid_constant__ Model model, const __grid_constant__ SampleList list,
                       const OutputView out) {
  const Operand& light = list.operands[SampleList::light];
  const Operand& view = list.operands[SampleList::view];
  const std::int64_t columns = list.axes.extent[0];
  const std::int64_t warp = thread_index() / warp_size;
  const std::int64_t warps_across = ceil_div(columns, warp_samples);
  const std::int64_t first_row = warp / warps_across * outer_rows;
  const std::int64_t first = warp % warps_across * warp_samples;
  const int count = static_cast<int>(lesser(columns - first, warp_samples));
  Vectors views;
#pragma unroll
  for (int k = 0; k < thread_samples; ++k) {
    const std::int64_t column = first + ::min(k * warp_size + threadIdx.x % warp_size, count - 1U);
    views[k] = list.vector_at(SampleList::view, view.data + column * view.stride[0]);
  }
  const std::int64_t end = lesser(first_row + outer_rows, list.axes.extent[1]);
  for (std::int64_t row = first_row; row < end; ++row) {
    const Vec3<float> l = list.vector_at(SampleList::light, light.data + row * light.stride[1]);
    write_warp(model, {l, l, l, l}, views, count,
               out.from((row * columns + first) * Model::channels));
  }
}

bool is_wide_grid(const SampleList& list) {
  const Axes& axes = list.axes;
  return axes.rank == 2 && list.count == axes.extent[0] * axes.extent[1] &&
         list.count > (1 << 20) && axes.extent[0] > warp_samples / 2 &&
         list.operands[SampleList::light].stride[0] == 0 &&
         list.operands[SampleList::view].stride[1] == 0;
}

void launch_smooth_list(const AnySmoothModel& model, const SampleList& list, const OutputView& out,
                        cudaStream_t stream) {
  const bool as_grid = is_wide_grid(list);
  const std::int64_t warps = as_grid ? ceil_div(list.axes.extent[0], warp_samples) *
                                           ceil_div(list.axes.extent[1], outer_rows)
                                     : ceil_div(list.count, warp_samples);
  std::visit(
      [&]<class Model>(const Model& chosen) {
        launch(as_grid ? smooth_grid_kernel<Model> : smooth_list_kernel<Model>,
               blocks_for(warps * warp_size, block_threads), block_threads, stream, chosen, list,
               out);
      },
      model);
}

}  // namespace

void run_bare(Backend& backend, const AnySmoothModel& model, const SampleList& list,
              const OutputView& out) {
  device_of<Device>(backend).run_on_gpu(list, channel_count(model), out,
                                        std::bind_front(launch_smooth_list, model));
}

}  // namespace glintkit::detail::cuda
