#pragma once

#include "backend/backend.h"
#include "cuda/runtime.cuh"

namespace glintkit::cuda {

// Every array is on the GPU.
void launch_smooth_list(const AnySmoothModel& model, const SampleList& list, const Output& out,
                        cudaStream_t stream);
void launch_glint_list(const GlintModel& glint, Quantity quantity, const SampleList& list,
                       const Output& out, cudaStream_t stream);
void launch_operation(const Operation& operation, const WideList& list, const Output& out,
                      cudaStream_t stream);

}  // namespace glintkit::cuda
