// Everything that decides a simulated photograph.
#pragma once

#include <array>

#include "model/photograph/camera.h"
#include "model/photograph/paint.h"

namespace glintkit::detail {

/// What makes an image depart from its mean.
enum class TextureModel : std::uint8_t { flakes, glint, pattern };

/// What is drawn. It keeps a geometry and a lobe of its own, so that a fit can move the mean image
/// a little and still see the same sparkles.
struct DrawnTexture {
  TextureModel model;
  Geometry geometry;
  MeanLobe lobe;
  /// For flakes: density, size_spread and sparkle. For a glint: log_density, relative_area and
  /// density_spread. For a pattern: its peak octave and its breadth.
  std::array<float, 3> values;
  float glint_angle_deg = 1;
  float lamp_radius_deg = 0;   // of a flat disc, from the sample's middle
  bool is_one_by_one = false;  // flakes as they are defined, and not as the lobe approximates them
  bool with_hues = false;
  int replicate = 0;  // chooses the sparkles and the noise

  bool operator==(const DrawnTexture&) const = default;
};

/// How a texture z, of mean zero, changes the paint.
struct TextureGains {
  /// Sparkle adds z sqrt(D) to D, since its variance goes as the number of flakes that are lit.
  float sparkle = 1;
  /// A pattern scales the flakes' lobe, and the other lobes, by 1 + z times these.
  float lobe = 0, others = 0;
  float tint = 0;

  bool operator==(const TextureGains&) const = default;
};

struct Appearance {
  Geometry geometry;
  Paint paint;
  DrawnTexture texture;
  TextureGains gains;
  LensBlur blur;
  Sensor sensor;
  Processing processing;

  bool operator==(const Appearance&) const = default;

  /// What the camera records at a place in the image, without texture or noise.
  template <class Real>
  GLINTKIT_INLINE Vec3<Real> mean(const Vec2<Real>& pixel, Real field) const {
    const ShadedPaint<Real> shaded = paint.shaded(surface_point(geometry, pixel.x, pixel.y));
    const Vec3<Real> light = shaded.terms.brdf(grey(shaded.mean_ndf)) * sensor.transmission(field);
    return {sensor.respond(light.x, sensor.white.x), sensor.respond(light.y, sensor.white.y),
            sensor.respond(light.z, sensor.white.z)};
  }
};

}  // namespace glintkit::detail
