// Renders a material on a sphere or a plane. docs/rendering.md describes the scene.
#pragma once

#include <glintkit/material.h>

#include <numbers>

namespace glintkit {

namespace detail {
struct TextureData;
struct EnvironmentData;
}  // namespace detail

/// Copies share one image, which goes to each GPU once.
struct Texture {
  /// `values` is (height, width) or (height, width, 3), in C order, and finite.
  Texture(const Shape& shape, std::span<const float> values);

  std::shared_ptr<const detail::TextureData> data;
};

/// A latitude-longitude map of radiance, with what it takes to draw lights from it.
struct Environment {
  /// `values` is (height, width, 3). Negative ones count as zero.
  Environment(const Shape& shape, std::span<const float> values);

  std::shared_ptr<const detail::EnvironmentData> data;
};

/// x is right, y up, and z towards the camera. The solid is at the origin: a sphere of radius 1,
/// or a plane of which the image spans 2 units.
struct Light {
  enum class Kind : std::uint8_t { distant, point, flash };

  Kind kind = Kind::distant;
  std::array<double, 3> position{0, 0, 1};  // or the direction towards a distant light
  Rgb irradiance{std::numbers::pi, std::numbers::pi,
                 std::numbers::pi};  // at the origin; pi shows white as 1
  double radius_deg = 0;             // of a round lamp, as seen from the origin
};

struct Scene {
  Solid solid = Solid::sphere;
  std::int64_t width = 512, height = width;
  double fov_deg = 30;  // horizontal
  double tilt_deg = 0;  // of the plane, whose top recedes
  double uv_width = 1;  // UV units across the image, at the solid's middle
  std::vector<Light> lights;
  double light_turn_deg = 0;  // about y, for the lights and the environment together
  std::optional<Environment> environment;
  double environment_turn_deg = 0;
  double environment_intensity = 1;
  std::int64_t samples = 32;      // for each way of sampling the environment, or a round lamp
  std::optional<Rgb> background;  // by default the environment, or else black
  std::int64_t supersample = 1;   // along each side of a pixel
  bool slope_filter = false;
  std::map<std::string, Texture> maps;  // each covers one UV unit, and repeats
};

/// Linear radiance, as (height, width, 3).
Evaluation render(const Material& material, const Scene& scene);

}  // namespace glintkit
