// An environment in a form that a shader can afford: a few round lamps, over a smooth remainder.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/math/vector.h"

namespace glintkit::detail {

struct RoundLamp {
  Vec3<float> direction;
  float radius_deg;
  Vec3<float> irradiance;  // on a surface that faces it
};

struct LampsAndAmbient {
  std::vector<RoundLamp> lamps;
  /// The radiance of the rest, as spherical harmonics up to the second band: the RGB coefficients
  /// of 1, x, y, z, xy, yz, zx, x^2 - y^2 and 3 z^2 - 1.
  std::array<Vec3<float>, 9> ambient;
};

/// Finds at most `count` lamps by matching pursuit. `rgb` is a latitude-longitude map, laid out as
/// EnvironmentView has it.
LampsAndAmbient lamps_and_ambient(std::span<const float> rgb, int width, int height, int count);

}  // namespace glintkit::detail
