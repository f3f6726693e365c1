// The one table of corrections to the intervals.
#pragma once

#include <array>
#include <string_view>

#include "model/photograph/appearance.h"

namespace glintkit::detail {

/// A standard deviation in a number's log, beyond what the sandwich gives. It stands for errors
/// that the fit absorbs without a residual: a law of flake sizes other than the model's, and a tone
/// curve or a denoiser other than ours.
struct Correction {
  TextureModel model;  // a pattern's lobe takes the rows of flakes
  std::string_view name;
  bool is_a_log;
  double linear, processed;  // for photographs of each kind
};

/// From `benchmarks/fit_accuracy.py --derive` on seeds below 5000, rounded up. Accuracy is reported
/// on later ones.
inline constexpr auto corrections = std::to_array<Correction>({
    {TextureModel::flakes, "alpha", false, 0, 0.06},
    {TextureModel::flakes, "alpha_x", false, 0, 0.06},
    {TextureModel::flakes, "alpha_y", false, 0, 0.06},
    {TextureModel::flakes, "flake_alpha", false, 0, 0.06},
    {TextureModel::flakes, "roughness", false, 0, 0.03},
    {TextureModel::flakes, "flakes_per_mm2", false, 0.05, 0.25},
    {TextureModel::flakes, "density", false, 0.05, 0.25},
    {TextureModel::glint, "alpha", false, 0, 0.02},
    {TextureModel::glint, "alpha_x", false, 0, 0.02},
    {TextureModel::glint, "alpha_y", false, 0, 0.02},
    {TextureModel::glint, "roughness", false, 0, 0.01},
    {TextureModel::glint, "log_density", true, 0, 0.32},
});

}  // namespace glintkit::detail
