#include "host/capture/picture.h"

#include <glintkit/flakes.h>
#include <glintkit/glint.h>

#include "host/capture/rig.h"
#include "host/materials/lobe_definition.h"

namespace glintkit {

using namespace detail;

namespace {

Lobe lobe_of(const DrawnTexture& texture, const Lut& lut) {
  const Alpha& alpha = texture.lobe.alpha;
  const auto replicate = static_cast<std::uint32_t>(texture.replicate);
  const auto [first, second, third] = texture.values;
  if (texture.model == TextureModel::flakes) {
    return Flakes({.alpha_x = alpha.x,
                   .alpha_y = alpha.y,
                   .density = first,
                   .tail = texture.lobe.tail,
                   .size_spread = second,
                   .glint_angle_deg = texture.glint_angle_deg,
                   .sparkle = third,
                   .seed = replicate});
  }
  // A Glint's seed of this form moves its pattern along v by whole UV units, on every level. A move
  // along u could land on a copy.
  constexpr std::uint32_t units = 3, row_stride = 1549;
  return Glint({.alpha_x = alpha.x,
                .alpha_y = alpha.y,
                .log_density = first,
                .relative_area = second,
                .density_spread = third,
                .seed = (units * replicate * row_stride) << (lut->shape().levels - 1)},
               lut);
}

}  // namespace

LobeFor detail::lobes_for(Backend& backend, const Lut& lut) {
  return [&backend, lut](const DrawnTexture& texture) {
    return lobe_of(texture, lut)->kernels(backend);
  };
}

Picture flash_picture(const FlashScene& scene) {
  check_photograph_size(scene.width, scene.height);
  const auto single = [](double value) { return static_cast<float>(value); };
  const float alpha = Glint({.alpha_x = scene.alpha, .log_density = scene.log_density})->alpha.x;
  const float blur = float_in_range("blur_px", scene.blur_px, 0.1, LensBlur::largest);
  const float coat_alpha = alpha / 10;
  const Geometry geometry =
      geometry_of({.width = scene.width, .height = scene.height, .fov_deg = scene.fov_deg});
  DrawnTexture texture{
      TextureModel::glint, geometry, {{alpha, alpha}}, {single(scene.log_density), 1, 2}};
  texture.replicate = scene.seed;
  if (scene.density) {
    texture.model = TextureModel::flakes;
    texture.is_one_by_one = true;
    texture.lobe.tail = 0.5F;
    texture.values = {single(Flakes({.density = *scene.density}).parameters().density), 1, 1};
  }
  const Paint paint{.lobe = texture.lobe,
                    .flakes = Vec3<float>{0.7F, 1.03F, 1.58F} * (0.2F * 4 * pi * square(alpha)),
                    .diffuse = Vec3<float>{0.45F, 0.95F, 3.1F} * (0.02F * pi),
                    .coat = 3 * 4 * pi * square(coat_alpha) / coat_f0,
                    .coat_alpha = coat_alpha};
  const PictureModel model{
      {scene.width, scene.height, 3, blur},
      {geometry, paint, texture, {}, {blur, blur}, {.shot_noise = 5e-5F, .read_noise = 2e-4F}}};
  return {std::make_shared<PictureModel>(model)};
}

std::vector<float> render(const Picture& picture, const Lut& lut, const Device& device) {
  Frame frame = picture.model->frame;
  frame.channels = 3;
  const auto backend = choose_backend(device, 5e-8 * frame.width * frame.height);
  return backend->simulator(lobes_for(*backend, lut), frame)->render(picture.model->appearance);
}

}  // namespace glintkit
