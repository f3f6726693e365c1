// Fits the glint models to photographs, by matching statistics. docs/fitting.md has the method.
#pragma once

#include <glintkit/capture.h>
#include <glintkit/material.h>
#include <glintkit/picture.h>

#include <cmath>

namespace glintkit {

/// With its 95% interval. NaN stands for a number that the capture does not give.
struct Estimate {
  double value = NAN, low = NAN, high = NAN;
};

using Estimates = std::map<std::string, Estimate>;

enum class FitStatus : std::uint8_t { ok, no_sparkle, undetermined, not_converged, not_flakes };

inline const char* name_of(FitStatus status) {
  return std::array{"ok", "no_sparkle", "undetermined", "not_converged",
                    "not_flakes"}[static_cast<int>(status)];
}

enum class GlintModelName : std::uint8_t { flakes, glint };

inline const char* name_of(GlintModelName model) {
  return model == GlintModelName::flakes ? "flakes" : "glint";
}

/// How unlike the photographs the renders are. Each is 0 for a perfect match: docs/results.md.
struct Likeness {
  double tone = 0, texture = 0, colour = 0;
};

/// Read straight off a photograph. docs/results.md defines them.
struct SparkleIndices {
  std::int64_t sparkles;
  double sparkles_per_mm2;  // NaN without a scale
  double area_fraction;
  std::array<double, 3> contrast_quartiles;
  double graininess;
  int grain_px;
};

/// One statistic of one ring of a photograph.
struct MatchedStatistic {
  std::string name;
  double angle_deg;  // from the normal to the half vector
  double measured, fitted;
  double deviation;  // relative: what chance alone would give
};

struct FittedPhotograph {
  Picture picture;           // of the better model
  std::optional<Pose> pose;  // if it was fitted
  double pixel_size_uv;
  double clipped_fraction, masked_fraction;
  float clipping_level;  // of luminance
  std::int64_t non_finite_pixels, hot_pixels;
  std::vector<std::int64_t> blemish_pixels;  // the indices of those left out as not being the paint
  SparkleIndices indices;
  std::vector<MatchedStatistic> statistics;
};

/// One model's paint and camera. The parameters of a photograph or a camera end in _2, _3 and so on
/// after the first's.
struct ModelFit {
  Estimates parameters, colors;
  Likeness likeness;
  double misfit;
  std::vector<Picture> pictures;
};

struct FitResult {
  FitStatus status;
  std::string message;
  GlintModelName model;  // the one that matches better
  std::map<GlintModelName, ModelFit> models;
  Likeness likeness;
  /// The better model's, but `alpha`, `log_density` and the rest of that lobe are always the
  /// Glint's.
  Estimates parameters;
  Estimates colors;
  /// For each parameter that the capture does not determine, what would.
  std::map<std::string, std::string> undetermined;
  std::vector<std::string> warnings;
  /// About 1 if renders differ from the photograph by chance alone.
  double misfit;
  /// The Glint's lobe is zero where the half vector is further than this from the normal.
  double lobe_reach_deg;
  std::vector<FittedPhotograph> photographs;
  std::string device;
};

struct Range {
  double low, high;  // equal to fix a parameter
};

struct FitOptions {
  Lut lut = default_lut();
  Device device;
  /// Called often, with the stage and the share done. An exception from it cancels the fit.
  std::function<void(const std::string&, double)> progress;
  /// By name. `blur_px` holds for every photograph, and `blur_px_1` for the first alone. A range
  /// also frees a parameter that is otherwise held, such as `relative_area`.
  std::map<std::string, Range> ranges;
  std::optional<bool> anisotropic;      // by default, if the photographs show it
  std::optional<double> coat_index;     // asks for the flakes' own tilt
  std::optional<GlintModelName> model;  // by default, both
  bool is_calibrated = false;           // a white tile gave the exposures
};

/// Throws std::invalid_argument for a photograph that cannot be fitted. Any other outcome is a
/// status.
FitResult fit(const Capture& capture, const FitOptions& options = {});

/// The material that a fit drew, from a ModelFit's `parameters` and `colors` and the fit's LUT.
/// Unless a white tile calibrated its brightness, the photograph's white stands for white matte.
/// Throws if the capture did not determine it.
MaterialParameters fitted_paint(const Estimates& parameters, const Estimates& colors,
                                const Lut& lut, bool is_calibrated);

}  // namespace glintkit
