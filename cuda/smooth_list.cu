// Smooth lobes. Memory is the limit, so a thread has several samples' loads in flight.
#include "cuda/list_kernels.cuh"

namespace glintkit::cuda {
namespace {

constexpr int block_threads = 128;
constexpr int thread_samples = 4;
constexpr int warp_samples = warp_size * thread_samples;

template <class Model>
__global__ void __launch_bounds__(block_threads)
    smooth_list_kernel(const __grid_constant__ Model model, const __grid_constant__ SampleList list,
                       const Output out) {
  constexpr int channels = Model::channels;
  __shared__ alignas(float4) float block_values[block_threads / warp_size][warp_samples * channels];
  float* values = block_values[threadIdx.x / warp_size];
  const int lane = threadIdx.x % warp_size;
  const std::int64_t first = thread_index() / warp_size * warp_samples;
  if (first >= list.count) {
    return;
  }
  const int count = static_cast<int>(lesser(list.count - first, warp_samples));

  Vec3<float> lights[thread_samples];
  Vec3<float> views[thread_samples];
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

  // Through shared memory, so that the warp writes whole lines of interleaved channels.
#pragma unroll
  for (int k = 0; k < thread_samples; ++k) {
    float result[channels];
    model.evaluate(lights[k], views[k], result);
    for (int c = 0; c < channels; ++c) {
      values[(k * warp_size + lane) * channels + c] = result[c];
    }
  }
  __syncwarp();
  const Output target = out.from(first * channels);
  if (count == warp_samples && target.holds_aligned_floats()) {
    for (int c = 0; c < channels; ++c) {
      __stcs(static_cast<float4*>(target.data) + c * warp_size + lane,
             reinterpret_cast<const float4*>(values)[c * warp_size + lane]);
    }
  } else {
    for (int i = lane; i < count * channels; i += warp_size) {
      target.write(i, values[i]);
    }
  }
}

}  // namespace

void launch_smooth_list(const AnySmoothModel& model, const SampleList& list, const Output& out,
                        cudaStream_t stream) {
  std::visit(
      [&]<class Model>(const Model& chosen) {
        launch(smooth_list_kernel<Model>, blocks_for(list.count, block_threads * thread_samples),
               block_threads, stream, chosen, list, out);
      },
      model);
}

}  // namespace glintkit::cuda
