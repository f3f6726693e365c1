#pragma once

#include "backend/backend.h"
#include "lobes/smooth/bare_models.h"

namespace glintkit::detail::cuda {

void run_bare(Backend& backend, const AnySmoothModel& model, const SampleList& list,
              const OutputView& out);

}  // namespace glintkit::detail::cuda
