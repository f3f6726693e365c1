#include "host/capture.h"

#include <algorithm>

#include "backend/errors.h"

namespace glintkit {

void check_photograph_size(std::int64_t width, std::int64_t height) {
  require(std::min(width, height) >= 64, "the photograph is ", width, " x ", height,
          " pixels, too small to fit: it needs 64 on each side");
  require(std::max(width, height) <= 32768 && width * height <= 210'000'000, "the photograph is ",
          width, " x ", height, " pixels; the limits are 32,768 on a side and 210 million in all");
}

Geometry flash_geometry(int width, int height, double fov_deg, double uv_width) {
  in_range("the field of view in degrees", fov_deg, 1, 140);
  in_range("the photograph's width in UV units", uv_width, 1e-3, 1e3);
  const auto pixel = static_cast<float>(uv_width / width);
  const auto distance = static_cast<float>(uv_width / 2 / std::tan(fov_deg * pi / 360));
  const Position lens{pixel * static_cast<float>(width) / 2, pixel * static_cast<float>(height) / 2,
                      distance, 1};
  return {{pixel, 0, 0}, {0, pixel, 0}, {0, 0, 1}, lens, lens, distance};
}

Geometry with_highlight_at(Geometry geometry, const Vec2<float>& pixel) {
  // The mirror point is where the line from the eye to the light's reflection meets the sample.
  const Position eye = geometry.eye;
  const Position light = geometry.light;
  const float weight = eye.z * light.w + light.z * eye.w;
  if (weight > 0) {
    const Vec2<float> uv = surface_point(geometry, pixel.x, pixel.y).uv;
    for (Position* position : {&geometry.eye, &geometry.light}) {
      position->x += position->w * (uv.x - (eye.z * light.x + light.z * eye.x) / weight);
      position->y += position->w * (uv.y - (eye.z * light.y + light.z * eye.y) / weight);
    }
  }
  return geometry;
}

double pixel_size(const Photograph& photograph) {
  const auto [dx, dy] =
      surface_point(photograph.geometry, photograph.width / 2.0, photograph.height / 2.0).footprint;
  return sqrt(abs(dx.x * dy.y - dx.y * dy.x));
}

}  // namespace glintkit
