// Evaluates, samples and renders a material.
#include <glintkit/glint.h>
#include <glintkit/presets.h>
#include <glintkit/scene.h>
#include <glintkit/smooth_lobe.h>

#include <iostream>

namespace gk = glintkit;

int main() try {
  // A smooth lobe, for two lights and one view.
  const float lights[] = {0, 0, 1, 0.3F, 0, 1}, view[] = {0, 0, 1};
  const gk::SmoothLobe ggx(gk::Distribution::ggx, 0.3, 0.3);
  const std::vector<float> smooth =
      ggx.list(gk::Quantity::brdf, {lights, {2, 3}}, {view, {3}}).to_vector();

  // A material whose glints read a LUT of our own.
  const gk::Lut lut = gk::bake_lut("balanced", {}, {.levels = 12, .seed = 1});
  const gk::Material paint({.base_color = {0.03, 0.17, 0.6},
                            .metallic = 0.85,
                            .glint = gk::Glint({.alpha_x = 0.35, .log_density = 17}, lut),
                            .coat = 1});

  // Its BRDF. Any array that is named after a parameter is a map.
  const float uv[] = {0.3F, 0.6F}, footprint[] = {0.002F, 0, 0, 0.002F}, coat[] = {1, 0.5F};
  gk::NamedArrays place{
      {"uv", {uv, {2}}}, {"footprint", {footprint, {2, 2}}}, {"view", {view, {3}}}};
  gk::NamedArrays lit = place;
  lit.insert({{"light", {lights, {2, 3}}}, {"coat", {coat, {2}}}});
  const std::vector<float> rgb = paint.list(gk::Reflection::brdf, lit).to_vector();

  // A light drawn by importance.
  const float random[] = {0.2F, 0.7F, 0.4F};
  place.insert({"random", {random, {3}}});
  const std::vector<float> light = paint.sample(place).to_vector();

  // A preset on a sphere, into memory of our own, on the CPU.
  const gk::Evaluation image =
      gk::render(gk::Material(gk::preset("snow")), {.width = 64, .lights = {{}}});
  std::vector<float> pixels(gk::element_count(image.shape()));
  image.write({pixels.data()}, gk::Device::named("cpu"));

  const float middle = pixels[pixels.size() / 2 + 96];
  std::cout << smooth[0] << ' ' << rgb[2] << ' ' << light[2] << ' ' << middle << '\n';
  return smooth[0] > smooth[1] && rgb[2] > 0 && light[2] != 0 && middle > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
