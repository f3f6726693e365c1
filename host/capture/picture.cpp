#include "host/capture/picture.h"

#include <glintkit/glint.h>

#include "host/capture/rig.h"
#include "host/materials/lobe_definition.h"

namespace glintkit {

using namespace detail;

Appearance Colors::in_channel(Appearance appearance, int channel) const {
  PaintWeights& paint = appearance.paint;
  paint.flake_brightness *= static_cast<float>(flakes[channel]);
  paint.diffuse *= static_cast<float>(base[channel]);
  paint.ambient *= static_cast<float>(base[channel]);
  paint.coat *= static_cast<float>(coat[channel]);
  const Tints<double> tints = tints_of({flakes[0], flakes[1], flakes[2]}, sparkle_tint);
  const Vec2<double> own = channel == 0 ? tints.red : channel == 1 ? tints.green : tints.blue;
  appearance.flakes.tint = {static_cast<float>(own.x), static_cast<float>(own.y)};
  return appearance;
}

Picture flash_picture(const FlashScene& scene) {
  check_photograph_size(scene.width, scene.height);
  const GlintParameters glint{.alpha_x = scene.alpha, .log_density = scene.log_density};
  const float alpha = Glint(glint)->alpha.x;
  const auto blur = static_cast<float>(in_range("blur_px", scene.blur_px, 0.1, Lens::largest_blur));
  const float coat_alpha = alpha / 10;
  const PaintWeights paint{.flake_brightness = 0.2F * 4 * pi * square(alpha),
                           .diffuse = 0.02F * pi,
                           .coat = 3 * 4 * pi * square(coat_alpha),
                           .coat_alpha = coat_alpha};
  const Sensor sensor{.shot_noise = 5e-5F, .read_noise = 2e-4F, .white = 1};
  const auto single = [](double value) { return static_cast<float>(value); };
  const FlakeLobe flakes{.alpha = {alpha, alpha},
                         .values = {single(glint.log_density), single(glint.relative_area),
                                    single(glint.density_spread)}};
  const PictureModel model{
      {geometry_of({.width = scene.width, .height = scene.height, .fov_deg = scene.fov_deg}),
       scene.width, scene.height, blur},
      {flakes, paint, {blur, blur}, sensor, scene.seed},
      {.flakes = {0.7, 1.03, 1.58}, .base = {0.45, 0.95, 3.1}}};
  return {std::make_shared<PictureModel>(model)};
}

std::vector<float> render(const Picture& given, const Lut& lut, const Device& device) {
  const PictureModel& picture = *given.model;
  const std::int64_t pixels = std::int64_t{picture.frame.width} * picture.frame.height;
  const auto backend = choose_backend(device, static_cast<double>(pixels) * 5e-8);
  const auto simulator = backend->simulator(Glint({}, lut)->kernels(*backend), picture.frame);
  std::vector<float> rgb(pixels * 3);
  for (int c = 0; c < 3; ++c) {
    Appearance tinted = picture.colors.in_channel(picture.appearance, c);
    tinted.pattern_alpha = tinted.flakes.alpha;
    const std::vector<float> channel = simulator->render(tinted);
    for (std::int64_t i = 0; i < pixels; ++i) {
      rgb[i * 3 + c] = channel[i];
    }
  }
  return rgb;
}

}  // namespace glintkit
