// Photographs of one sample, with what is known of how they were taken.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace glintkit {

using Corners = std::array<std::array<double, 2>, 4>;

/// Lengths are in UV units, from the middle of the sample: x right, y up, and z out of it.
struct Rig {
  int width, height;              // of the photograph, in pixels
  std::optional<double> fov_deg;  // horizontal; none for a telecentric lens
  /// Across the line of sight at the image's middle or, with corners, along the sample's top edge.
  double uv_width = 1;
  std::array<double, 3> camera{0, 0, 1};  // its direction; a pinhole's corners replace it
  /// Of a rectangle on the sample, in pixels: top left, top right, bottom right, bottom left.
  std::optional<Corners> corners;
  std::optional<double> uv_height;             // of that rectangle; perspective gives it otherwise
  std::optional<std::array<double, 4>> light;  // homogeneous; none for a flash at the lens
  std::array<double, 2> curvature{0, 0};       // along x and y; positive bulges towards the camera

  /// A hand-held flash photograph: only its highlight can tell how the sample stood.
  bool has_free_pose() const {
    return fov_deg && !corners && !light && camera[0] == 0 && camera[1] == 0;
  }
};

/// Why a flash's highlight is off the centre.
enum class Pose : std::uint8_t {
  tilted,   // the sample does not face the camera
  shifted,  // the image is cropped, or the lens shifted
};

struct Photograph {
  std::span<const float> pixels;  // (height, width, channels), linear; borrowed
  int channels;                   // 1, or 3 with sRGB primaries
  Rig rig;
  std::span<const std::uint8_t> mask;  // zero where a pixel is left out; empty to use all

  /// What a unit of radiance records under an irradiance of 1. If none is given it is fitted.
  std::optional<double> exposure;
  double exposure_error = 0;  // its relative standard deviation
  /// Photographs with the same number share a lens and a tone curve.
  int camera = 0;
  bool is_flat_fielded = false;
  /// Made for a display, and so through a tone curve of the camera's own.
  bool is_display_encoded = false;
  /// Developed from a colour mosaic with nothing else done to it.
  bool is_demosaiced = false;
  /// Fainter texture, relative to the brightness around it, may be the work of the encoding.
  double least_contrast = 0;

  std::optional<double> mm_per_uv;
  std::optional<double> lamp_deg;  // a flat disc's diameter, from the sample's middle
};

using Capture = std::vector<Photograph>;

/// Throws if a photograph of this size cannot be fitted, so that a reader can refuse before it
/// reads.
void check_photograph_size(std::int64_t width, std::int64_t height);

}  // namespace glintkit
