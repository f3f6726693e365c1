// Calls each glint model from a kernel of one's own, and compares it with the library's result.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <glintkit/flakes.cuh>
#include <glintkit/glint.cuh>

#include <iostream>

namespace gk = glintkit;

constexpr int width = 1024;
constexpr float pixel = 1.0F / width;

__global__ void shade_a_row(const gk::GlintModel glint, float* values) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const auto directions = gk::directions<float>({0.3F, 0, 1}, {0, 0, 1});
  values[x] = gk::glint_value<float>(glint, gk::Quantity::brdf, {x * pixel, 0.5F},
                                     {{pixel, 0}, {0, pixel}}, directions);
}

__global__ void shade_a_row(const gk::FlakesModel flakes, float* values) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const auto directions = gk::directions<float>({0.3F, 0, 1}, {0, 0, 1});
  values[x] = gk::flakes_value<float>(flakes, gk::Quantity::brdf, {x * pixel, 0.5F},
                                      {{pixel, 0}, {0, pixel}}, directions);
}

template <class Lobe>
bool matches_the_library(const Lobe& lobe) {
  const auto model = gk::model_on_gpu(lobe);
  thrust::device_vector<float> on_gpu(width);
  shade_a_row<<<width / 128, 128>>>(model, on_gpu.data().get());
  const thrust::host_vector<float> ours = on_gpu;

  std::vector<float> uv;
  for (int x = 0; x < width; ++x) {
    uv.insert(uv.end(), {x * pixel, 0.5F});
  }
  const float footprint[] = {pixel, 0, 0, pixel}, light[] = {0.3F, 0, 1}, view[] = {0, 0, 1};
  const std::vector<float> expected =
      lobe.list(gk::Quantity::brdf,
                {{uv.data(), {width, 2}}, {footprint, {2, 2}}, {light, {3}}, {view, {3}}})
          .to_vector();
  float difference = 0;
  for (int x = 0; x < width; ++x) {
    difference += std::abs(ours[x] - expected[x]) / width;
  }
  std::cout << "The mean difference from the library's own kernel is " << difference << '\n';
  return difference < 1e-3F;
}

int main() try {
  const gk::Glint glint({.alpha_x = 0.3, .log_density = 18});
  const gk::Flakes flakes({.alpha_x = 0.3, .density = 1e9, .tail = 0.7});
  return matches_the_library(glint) && matches_the_library(flakes) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
