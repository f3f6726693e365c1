// The one table of corrections to the intervals.
#pragma once

#include <array>
#include <string_view>

namespace glintkit::detail {

/// A standard deviation in a number's log, beyond what the sandwich gives. It stands for errors
/// that the fit absorbs without a residual: a law of flake sizes other than the model's, and a tone
/// curve or a denoiser other than ours.
struct Correction {
  std::string_view name;
  bool is_a_log;
  double linear, processed;  // for photographs of each kind
};

/// From `benchmarks/fit_accuracy.py --derive`, on seeds below 5000. Accuracy is reported on later
/// ones.
inline constexpr auto corrections = std::to_array<Correction>({
    {"alpha", false, 0, 0.06},
    {"roughness", false, 0, 0.03},
    {"alpha_x", false, 0, 0.06},
    {"alpha_y", false, 0, 0.06},
    {"flake_alpha", false, 0, 0.06},
    {"log_density", true, 0, 0.32},
    {"flakes_per_mm2", false, 0.034, 0.25},
    {"density", false, 0.034, 0.25},
});

}  // namespace glintkit::detail
