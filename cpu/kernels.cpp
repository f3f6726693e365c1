// Compiled once for each instruction set, with GLINTKIT_ISA naming it.
#include "cpu/kernels.h"

#include <memory>

#include "cpu/grid_kernel.h"
#include "cpu/list_kernels.h"

#define GLINTKIT_QUOTE(name) #name
#define GLINTKIT_NAME_OF(name) GLINTKIT_QUOTE(name)

namespace glintkit::cpu::GLINTKIT_ISA {
namespace {

void pixels(const PixelJob& any_job, int width, int first_row, int end_row) {
  std::visit(
      [=](const auto job) {
        for (int y = first_row; y < end_row; ++y) {
          for (int x = 0; x < width; x += lanes) {
            job.template at<Pack>(x, y);
          }
        }
      },
      any_job);
}

void smooth_list(const AnySmoothModel& any_model, const SampleList& list, const Output& out) {
  std::visit([&](const auto& model) { evaluate_smooth(model, list, out); }, any_model);
}

void glint_tile(const GlintModel& glint, const Grid& grid, const GridTile& tile,
                const Output& out) {
  thread_local const auto product = std::make_unique<SparseProduct>();
  product->evaluate(glint, grid, tile, out);
}

}  // namespace

const Kernels kernels{GLINTKIT_NAME_OF(GLINTKIT_ISA), pixels, smooth_list, evaluate_glints,
                      glint_tile};

}  // namespace glintkit::cpu::GLINTKIT_ISA
