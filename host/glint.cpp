#include "host/glint.h"

#include <algorithm>

#include "backend/errors.h"

namespace glintkit {
namespace {

constexpr double list_core_seconds = 5e-8;
constexpr double grid_core_seconds = 2e-9;
constexpr std::int64_t max_axis = (std::int64_t{1} << 31) - 1;

GlintModel checked_model(const GlintParameters& given, const LutTable& lut) {
  require(static_cast<float>(given.relative_area) > 0 && given.relative_area <= 1,
          "relative_area is ", given.relative_area, ", but must be above 0 and at most 1");
  require(given.fade_footprint > 0, "fade_footprint is ", given.fade_footprint,
          ", but must be above 0");
  in_range("slope_kernel", given.slope_kernel, 0, 16);
  GlintModel model{lut.view(),
                   checked_alpha(given.alpha_x, given.alpha_y),
                   float_in_range("log_density", given.log_density, 0, 100),
                   float_in_range("density_spread", given.density_spread, 0, 16),
                   static_cast<float>(given.relative_area),
                   float_in_range("max_anisotropy", given.max_anisotropy, 1, 64),
                   given.seed,
                   float_in_range("correlation", given.correlation, -0.999, 0.999)};
  model.unit_level += float_in_range("level_bias", given.level_bias, 0, 8);
  const auto fade_level = static_cast<float>(model.unit_level + std::log2(given.fade_footprint));
  model.last_level = clamp(std::ceil(fade_level), -1.0F, last_glint_level);
  return model;
}

}  // namespace

CheckedGrid checked_grid(const GlintArrays& arrays) {
  const Argument arguments[] = {{"uv", &arrays.uv, {2}},
                                {"footprints", &arrays.footprint, {2, 2}},
                                {"lights", &arrays.light, {3}},
                                {"views", &arrays.view, {3}}};
  const auto axis = [&](int n) { return sample_list({arguments + n, 1}); };
  CheckedGrid grid{{axis(0), axis(1), axis(2), axis(3)}, broadcast_shape({arguments, 1}), 0};
  const GridAxes& axes = grid.axes;
  grid.shape.insert(grid.shape.end(), {axes.footprints.count, axes.lights.count, axes.views.count});
  const auto real = [](const SampleList& list) { return static_cast<double>(list.count); };
  const double directions = real(axes.lights) * real(axes.views);
  require(axes.uv.count <= max_axis && directions <= max_axis &&
              real(axes.uv) * real(axes.footprints) * directions <= 0x1p48,
          "a grid holds fewer than 2^31 UVs, 2^31 directions and 2^48 samples, but this one is ",
          grid.shape);
  grid.core_seconds = grid_core_seconds + list_core_seconds / max(directions, 1.0);
  return grid;
}

Glint::Glint(const GlintParameters& parameters, Lut lut)
    : parameters_(parameters), lut_(std::move(lut)), model_(checked_model(parameters, *lut_)) {}

Evaluation Glint::list(Quantity quantity, const GlintArrays& arrays) const {
  const auto arguments = glint_arguments(arrays.light, arrays.view, arrays.uv, arrays.footprint);
  const SampleList list = sample_list(arguments);
  return {broadcast_shape(arguments),
          {list},
          list_core_seconds,
          [=, *this](Backend& backend, const Output& out) {
            backend.evaluate(model_, *lut_, quantity, list, out);
          }};
}

Evaluation Glint::grid(Quantity quantity, const GlintArrays& arrays) const {
  const CheckedGrid grid = checked_grid(arrays);
  const GridAxes& axes = grid.axes;
  return {grid.shape,
          {axes.uv, axes.footprints, axes.lights, axes.views},
          grid.core_seconds,
          [=, *this](Backend& backend, const Output& out) {
            backend.grid(model_, *lut_, quantity, axes, out);
          }};
}

GridSummary Glint::summarize(Quantity quantity, const GlintArrays& arrays,
                             std::span<const float> edges, const Device& device,
                             const Progress& progress) const {
  const CheckedGrid grid = checked_grid(arrays);
  const std::int64_t samples = element_count(grid.shape);
  require(samples > 0, "an empty grid has no statistics; its shape is ", grid.shape);
  const auto out_of_order = [](float a, float b) { return !(a < b); };
  require(edges.size() != 1 && std::ranges::adjacent_find(edges, out_of_order) == edges.end(),
          "a histogram needs two or more edges, each above the last");
  const double numbers =
      static_cast<double>(grid.axes.samples_per_uv()) * static_cast<double>(edges.size() + 2);
  require(numbers <= 0x1p28, "these statistics would hold ", numbers,
          " numbers, and the limit is 2^28; use fewer bins, or fewer directions in one call");
  const int chosen = device.choose(
      grid.core_seconds * static_cast<double>(samples),
      {arrays.uv.memory, arrays.footprint.memory, arrays.light.memory, arrays.view.memory});
  return device.backend(chosen)->summarize(model_, *lut_, quantity, grid.axes, edges, progress);
}

}  // namespace glintkit
