// A simulated photograph of known paint, and the fit's view of it.
#pragma once

#include "host/capture/picture.h"
#include "host/fit/problem/problem.h"

namespace glintkit::detail {

/// In perspective, with the light aside.
inline Rig known_rig(int width, int height) {
  return {.width = width,
          .height = height,
          .fov_deg = 50,
          .camera = {0.3, 0.1, 1},
          .light = {{-0.4, 0, 1.2, 1}}};
}

inline constexpr float known_alpha = 0.25F, known_density = 2e7F;

inline Appearance known_paint(const Rig& rig) {
  const Geometry geometry = geometry_of(rig);
  const MeanLobe lobe{{known_alpha, known_alpha}};
  return {.geometry = geometry,
          .paint = {.lobe = lobe, .flakes = grey(0.1F), .diffuse = grey(0.3F)},
          .texture = {.model = TextureModel::flakes,
                      .geometry = geometry,
                      .lobe = lobe,
                      .values = {known_density, 1, 1},
                      .is_one_by_one = true},
          .blur = {0.9F, 0.9F},
          .sensor = {.shot_noise = 5e-5F, .read_noise = 2e-4F}};
}

inline std::unique_ptr<Simulator> simulator_on(Backend& backend, const Frame& frame) {
  return backend.simulator(lobes_for(backend, default_lut()), frame);
}

struct SimulatedCapture {
  SimulatedCapture(const Device& device, const Rig& rig, const Appearance& truth, int channels = 1,
                   FitOptions given = {})
      : backend(choose_backend(device, 0)),
        pixels(simulator_on(*backend, {rig.width, rig.height, channels, 5})->render(truth)),
        photograph{pixels, channels, rig},
        prepared{{photograph, 0}},
        options(std::move(given)),
        problem(prepared, options) {}

  std::unique_ptr<Backend> backend;
  std::vector<float> pixels;
  Photograph photograph;
  std::vector<PreparedPhotograph> prepared;
  FitOptions options;
  FitProblem problem;
};

}  // namespace glintkit::detail
