// From how a camera, a light and a sample stand to a photograph's Geometry.
#pragma once

#include <array>
#include <optional>

#include "model/geometry.h"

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

/// Throws for a rig that cannot be.
Geometry geometry_of(const Rig& rig);

/// Why a flash's highlight is off the centre.
enum class Pose : std::uint8_t {
  tilted,   // the sample does not face the camera
  shifted,  // the image is cropped, or the lens shifted
};

/// For a rig with a free pose.
Geometry geometry_with_highlight(const Rig& rig, const Vec2<double>& pixel, Pose pose);

/// The side, in UV units, of a square with the area of this pixel.
double pixel_size(const Geometry& geometry, const Vec2<float>& pixel);

}  // namespace glintkit
