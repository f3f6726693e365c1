// A GPU's kernels for any NormalDistribution, with one sample to a thread.
#pragma once

#include "backend/device_backend.h"
#include "cuda/device.cuh"
#include "cuda/sample_io.cuh"

namespace glintkit::detail::cuda {

inline constexpr int sample_threads = 128;

/// A Source of the fields of one sample.
struct ListSource {
  const FieldOperands& fields;
  const WideList& list;
  std::int64_t i;

  GLINTKIT_INLINE bool has(Field field) const { return fields.has(field); }
  GLINTKIT_INLINE void read(Field field, float* values, int count) const {
    const int operand = fields[field];
    const float* sample = list.locate<1>(i, operand).sample[0];
    for (int c = 0; c < count; ++c) {
      values[c] = sample[list.operands[operand].component_offset[c]];
    }
  }
};

/// Jobs wait on memory and on tables, so more warps are worth spilling some registers.
template <class Job>
inline constexpr int resident_blocks_of = 8;
template <bool HasExtendedLight>
inline constexpr int resident_blocks_of<RenderPixel<HasExtendedLight>> = 6;

template <class Normals, class Job>
__global__ void __launch_bounds__(sample_threads, resident_blocks_of<Job>)
    operation_kernel(const __grid_constant__ Normals normals, const __grid_constant__ Job job,
                     const __grid_constant__ FieldOperands fields,
                     const __grid_constant__ WideList list, const OutputView out) {
  if (const std::int64_t i = thread_index(); i < list.count) {
    float values[most_channels] = {};
    job.evaluate(normals, ListSource{fields, list, i}, values);
    for (int c = 0; c < most_channels; ++c) {  // a fixed count keeps the values in registers
      if (c < job.channels()) {
        out.write(i * job.channels() + c, values[c]);
      }
    }
  }
}

template <class Normals>
void run_operation(Device& device, const Normals& normals, const Operation& operation,
                   const WideList& list, const OutputView& out) {
  const auto run = [&]<class Job>(const Job& job) {
    if constexpr (RunsWith<Job, Normals>) {
      device.run_on_gpu(list, job.channels(), out,
                        [&](const WideList& part, const OutputView& target, cudaStream_t stream) {
                          launch(operation_kernel<Normals, Job>,
                                 blocks_for(part.count, sample_threads), sample_threads, stream,
                                 normals, job, operation.fields, part, target);
                        });
    }
  };
  std::visit(run, operation.job);
}

template <class Normals>
__global__ void __launch_bounds__(sample_threads)
    list_kernel(const __grid_constant__ Normals normals, Quantity quantity,
                const __grid_constant__ SampleList list, bool plain, const OutputView out) {
  if (const std::int64_t i = thread_index(); i < list.count) {
    const Sample sample = read_sample(list, plain, i);
    out.write(i, normals.value(quantity, sample.uv, sample.footprint,
                               directions(sample.light, sample.view)));
  }
}

template <class Normals>
void run_list(Device& device, const Normals& normals, Quantity quantity, const SampleList& list,
              const OutputView& out) {
  device.run_on_gpu(
      list, 1, out, [&](const SampleList& part, const OutputView& target, cudaStream_t stream) {
        launch(list_kernel<Normals>, blocks_for(part.count, sample_threads), sample_threads, stream,
               normals, quantity, part, is_plain(part), target);
      });
}

template <class Normals>
std::unique_ptr<LobeKernels> make_kernels(Backend& backend, const Normals& normals) {
  return std::make_unique<DeviceLobeKernels<Device, Normals>>(backend, normals);
}

}  // namespace glintkit::detail::cuda
