// Compiled once for each instruction set, with GLINTKIT_ISA naming it.
#include "cpu/kernels.h"

#include <memory>

#include "cpu/grid_kernel.h"
#include "cpu/list_kernels.h"

#define GLINTKIT_QUOTE(name) #name
#define GLINTKIT_NAME_OF(name) GLINTKIT_QUOTE(name)

namespace glintkit::cpu::GLINTKIT_ISA {
namespace {

template <class Job>
[[gnu::noinline]] void rows_of(const Job* given, int width, int first_row, int end_row) {
  if (given == nullptr) {
    return;
  }
  const Job job = *given;  // a copy, which no store can be taken to change
  for (int y = first_row; y < end_row; ++y) {
    for (int x = 0; x < width; x += lanes) {
      job.template at<Pack>(x, y);
    }
  }
}

/// std::visit would bring its exception's code into this instruction set.
template <class... Jobs>
void pixels(const std::variant<Jobs...>& job, int width, int first_row, int end_row) {
  (rows_of(std::get_if<Jobs>(&job), width, first_row, end_row), ...);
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

const Kernels kernels{
    GLINTKIT_NAME_OF(GLINTKIT_ISA), pixels, smooth_list, evaluate_glints, glint_tile, operate};

}  // namespace glintkit::cpu::GLINTKIT_ISA
