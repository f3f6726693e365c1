#include "host/materials/lobe_definition.h"

namespace glintkit {

using namespace detail;

namespace {
float floored(double alpha) { return max(static_cast<float>(alpha), alpha_floor); }
}  // namespace

LobeDefinition::LobeDefinition(const LobeKind& kind, ParameterValues values)
    : kind(kind),
      values(std::move(values)),
      alpha{floored(this->values.at("alpha").front()), floored(this->values.at("alpha").back())} {
  for (const TableEntry& entry : kind.parameters) {
    entry.check(this->values.at(entry.name));
  }
}

std::pair<Plan, GridAxes> detail::check_grid(const LobeKind& kind, const GlintArrays& arrays) {
  constexpr std::int64_t max_axis = (std::int64_t{1} << 31) - 1;
  constexpr double shared_core_seconds = 2e-9;
  const Argument arguments[] = {{"uv", &arrays.uv, {2}},
                                {"footprints", &arrays.footprint, {2, 2}},
                                {"lights", &arrays.light, {3}},
                                {"views", &arrays.view, {3}}};
  const auto axis = [&](int n) { return sample_list({arguments + n, 1}); };
  const GridAxes axes{axis(0), axis(1), axis(2), axis(3)};
  Shape shape = broadcast_shape({arguments, 1});
  shape.insert(shape.end(), {axes.footprints.count, axes.lights.count, axes.views.count});
  const auto real = [](const SampleList& list) { return static_cast<double>(list.count); };
  const double directions = real(axes.lights) * real(axes.views);
  require(axes.uv.count <= max_axis && directions <= max_axis &&
              real(axes.uv) * real(axes.footprints) * directions <= 0x1p48,
          "a grid holds fewer than 2^31 UVs, 2^31 directions and 2^48 samples, but this one is ",
          shape);
  const double sharing = kind.shares_grid ? max(directions, 1.0) : 1;
  return {{shape,
           {axes.uv, axes.footprints, axes.lights, axes.views},
           shared_core_seconds + kind.core_seconds / sharing},
          axes};
}

Evaluation Lobe::list(Quantity quantity, const GlintArrays& arrays) const {
  const auto arguments = glint_arguments(arrays.light, arrays.view, arrays.uv, arrays.footprint);
  const SampleList list = sample_list(arguments);
  return Plan{broadcast_shape(arguments),
              {list},
              definition_->kind.core_seconds,
              [=, lobe = *this](Backend& backend, const OutputView& out) {
                lobe->kernels(backend)->list(quantity, list, out);
              }};
}

Evaluation Lobe::grid(Quantity quantity, const GlintArrays& arrays) const {
  auto [plan, axes] = check_grid(definition_->kind, arrays);
  plan.work = [quantity, axes = axes, lobe = *this](Backend& backend, const OutputView& out) {
    backend.grid(*lobe->kernels(backend), quantity, axes, out);
  };
  return std::move(plan);
}

GridSummary Lobe::summarize(Quantity quantity, const GlintArrays& arrays,
                            std::span<const float> edges, const Device& device,
                            const Progress& progress) const {
  const auto [plan, axes] = check_grid(definition_->kind, arrays);
  const std::int64_t samples = element_count(plan.shape);
  require(samples > 0, "an empty grid has no statistics; its shape is ", plan.shape);
  const auto out_of_order = [](float a, float b) { return !(a < b); };
  require(edges.size() != 1 && std::ranges::adjacent_find(edges, out_of_order) == edges.end(),
          "a histogram needs two or more edges, each above the last");
  const double numbers =
      static_cast<double>(axes.samples_per_uv()) * static_cast<double>(edges.size() + 2);
  require(numbers <= 0x1p28, "these statistics would hold ", numbers,
          " numbers, and the limit is 2^28; use fewer bins, or fewer directions in one call");
  const auto backend = choose_backend(
      device, plan.core_seconds * static_cast<double>(samples),
      {arrays.uv.memory, arrays.footprint.memory, arrays.light.memory, arrays.view.memory});
  return backend->summarize(*definition_->kernels(*backend), quantity, axes, edges, progress);
}

}  // namespace glintkit
