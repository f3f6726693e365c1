// The jobs that are compiled once for each instruction set.
#pragma once

#include "backend/backend.h"
#include "backend/bake.h"
#include "backend/image_jobs.h"
#include "cpu/isa.h"

namespace glintkit::cpu {

using PixelJob = std::variant<DrawCentres, SumSegments, SumLevels, NormalizeRows, RenderFlakes,
                              Shade, BlurRows, Expose, DrawGuides, Halve, FindKeys>;

/// A box of a grid: UVs that lie close together, some footprints and some directions.
struct GridTile {
  const std::uint32_t* uv_indices;
  int uv_count;
  std::int64_t first_footprint;
  int footprint_count;
  std::int64_t first_direction, direction_count;
};

/// Each function does its share on the calling thread. No result depends on how work is shared out.
struct Kernels {
  const char* name;
  void (*pixels)(const PixelJob& job, int width, int first_row, int end_row);
  void (*smooth_list)(const AnySmoothModel& model, const SampleList& list, const Output& out);
  void (*glint_list)(const GlintModel& glint, Quantity quantity, const SampleList& list,
                     const Output& out);
  void (*glint_tile)(const GlintModel& glint, const Grid& grid, const GridTile& tile,
                     const Output& out);
  void (*operate)(const Operation& operation, const WideList& list, const Output& out);
};

namespace GLINTKIT_ISA {
void operate(const Operation& operation, const WideList& list, const Output& out);
}

namespace portable {
extern const Kernels kernels;
}
namespace avx2 {
extern const Kernels kernels;
}
namespace avx512 {
extern const Kernels kernels;
}

}  // namespace glintkit::cpu
