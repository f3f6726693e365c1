#include <numeric>

#include <glintkit/presets.h>
#include <glintkit/scene.h>

#include "model/microfacet/sampling.h"
#include "tests/cpp/on_each_device.h"

namespace glintkit::detail {
namespace {

class Materials : public OnEachDevice {};

TEST_P(Materials, AMirrorMetalReflectsItsBaseColourAlongTheNormal) {
  const float up[] = {0, 0, 1};
  const float roughness[] = {0.5F, 0.25F};
  const Material gold({.base_color = {1, 0.8, 0.3}, .metallic = 1});
  const Evaluation evaluation =
      gold.list(Reflection::brdf,
                {{"light", {up, {3}}}, {"view", {up, {3}}}, {"roughness", {roughness, {2}}}});
  EXPECT_EQ(evaluation.shape(), (Shape{2, 3}));
  const std::vector<float> rgb = evaluation.to_vector(device());
  for (std::size_t i = 0; i < 6; ++i) {
    const double peak = 1 / (4 * pi * std::pow(roughness[i / 3], 4));
    EXPECT_NEAR(rgb[i] / peak, gold.parameters().base_color[i % 3], 1e-5);
  }
}

TEST_P(Materials, AMattePlaneShowsTheCosineOfItsLight) {
  const Material matte({.base_color = {1, 1, 1}, .specular = 0});
  const Scene scene{
      .solid = Solid::plane, .width = 19, .height = 7, .lights = {{.position = {3, 0, 4}}}};
  for (const float value : render(matte, scene).to_vector(device())) {
    EXPECT_NEAR(value, 0.8, 1e-5);
  }
}

TEST_P(Materials, EveryPresetRendersInAWhiteRoomWithoutGainingLight) {
  const std::vector<float> white(std::size_t{4} * 8 * 3, 1);
  const Scene scene{.width = 33, .environment = Environment({4, 8, 3}, white), .samples = 8};
  for (const std::string& name : preset_names()) {
    const std::vector<float> image = render(Material(preset(name)), scene).to_vector(device());
    const double mean =
        std::accumulate(image.begin(), image.end(), 0.0) / static_cast<double>(image.size());
    EXPECT_GT(mean, 0.33) << name;  // the room alone gives that
    EXPECT_LT(mean, 1) << name;
  }
}

TEST_P(Materials, SampledLightsHaveADensity) {
  constexpr int count = 100;
  std::vector<Vec3<float>> random(count);
  for (int i = 0; i < count; ++i) {
    random[i] = lattice_point<float>(i, count);
  }
  const float uv[] = {0.3F, 0.6F}, footprint[] = {0.002F, 0, 0, 0.003F}, view[] = {0.4F, 0, 1};
  const Material glitter(preset("glitter"));
  const NamedArrays place{
      {"uv", {uv, {2}}}, {"footprint", {footprint, {2, 2}}}, {"view", {view, {3}}}};
  const auto with = [&](const char* name, const float* values) {
    NamedArrays arrays = place;
    arrays.emplace(name, ArrayView{values, {count, 3}});
    return arrays;
  };
  const std::vector<float> lights =
      glitter.sample(with("random", &random[0].x)).to_vector(device());
  for (const float pdf :
       glitter.list(Reflection::pdf, with("light", lights.data())).to_vector(device())) {
    EXPECT_GT(pdf, 0);
  }
}

TEST(MaterialParameters, OneThatTheWorkflowDoesNotTakeIsAnError) {
  EXPECT_THROW(Material({.workflow = Workflow::paint, .metallic = 1}), std::invalid_argument);
  EXPECT_THROW(Material({.workflow = Workflow::cook_torrance, .specular = 1}),
               std::invalid_argument);
  EXPECT_THROW(Material({.workflow = Workflow::paint, .lobe_color = {1, 0, 0}}),
               std::invalid_argument);
  EXPECT_THROW(Material({.workflow = Workflow::lobe, .coat = 1}), std::invalid_argument);
  EXPECT_THROW(Material({.sparkle_tint = 1}), std::invalid_argument);
}

GLINTKIT_ON_EACH_DEVICE(Materials);

}  // namespace
}  // namespace glintkit::detail
