#include <glintkit/fit.h>

#include "host/capture/picture.h"
#include "host/capture/rig.h"
#include "tests/cpp/on_each_device.h"

namespace glintkit::detail {
namespace {

using Fitting = OnEachDevice;

TEST_P(Fitting, RecoversASampleSeenInPerspectiveWithTheLightAside) {
  constexpr int side = 384;
  PictureModel picture =
      *flash_picture({.width = side, .height = side, .alpha = 0.25, .log_density = 17}).model;
  const Rig rig{.width = side,
                .height = side,
                .fov_deg = 50,
                .camera = {0.3, 0.1, 1},
                .light = {{-0.4, 0, 1.2, 1}}};
  picture.appearance.geometry = picture.appearance.texture.geometry = geometry_of(rig);
  const std::vector<float> pixels =
      render({std::make_shared<PictureModel>(picture)}, default_lut(), device());

  const FitResult result = fit({{pixels, 3, rig}}, {.device = device()});
  EXPECT_EQ(result.status, FitStatus::ok);
  EXPECT_NEAR(result.parameters.at("alpha").value, 0.25, 0.0075);
  EXPECT_NEAR(result.parameters.at("log_density").value, 17, 0.3);
  EXPECT_LT(result.misfit, 2);
}

TEST_P(Fitting, ARenderIsTheSameOnEveryDevice) {
  const Picture picture = flash_picture({.width = 201, .height = 99});
  const std::vector<float> ours = render(picture, default_lut(), device());
  const std::vector<float> on_cpu = render(picture, default_lut(), {Device::Kind::cpu});
  double difference = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    difference += abs(ours[i] / on_cpu[i] - 1) / static_cast<double>(ours.size());
  }
  EXPECT_LT(difference, 1e-4);
}

GLINTKIT_ON_EACH_DEVICE(Fitting);

}  // namespace
}  // namespace glintkit::detail
