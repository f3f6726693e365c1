// Fits the glint model to photographs, by matching statistics. docs/fitting.md has the method.
#pragma once

#include <map>

#include "host/capture.h"
#include "host/picture.h"

namespace glintkit {

/// With its 95% interval. NaN stands for a number that the capture does not give.
struct Estimate {
  double value, low, high;
};

enum class FitStatus : std::uint8_t { ok, no_sparkle, undetermined, not_converged };

inline const char* name_of(FitStatus status) {
  return std::array{"ok", "no_sparkle", "undetermined", "not_converged"}[static_cast<int>(status)];
}

struct FittedPhotograph {
  Picture picture;
  double pixel_size_uv;
  double clipped_fraction;
  std::int64_t non_finite_pixels;
  std::int64_t hot_pixels;
};

struct FitResult {
  FitStatus status;
  std::string message;
  /// A photograph's own parameters end in _2, _3 and so on after the first's.
  std::map<std::string, Estimate> parameters;
  /// About 1 if renders differ from the photograph by chance alone.
  double misfit;
  std::vector<FittedPhotograph> photographs;
  std::string device;
};

struct FitOptions {
  Lut lut = default_lut();
  Device device;
  /// Called often, with the stage and the share done. An exception from it cancels the fit.
  std::function<void(const std::string&, double)> progress;
};

/// Throws std::invalid_argument for a photograph that cannot be fitted. Any other outcome is a
/// status.
FitResult fit(const Capture& capture, const FitOptions& options = {});

}  // namespace glintkit
