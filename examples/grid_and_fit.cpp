// Evaluates a glint lobe over a grid, and fits a simulated photograph.
#include <algorithm>
#include <iostream>

#include <glintkit/fit.h>
#include <glintkit/glint.h>

namespace gk = glintkit;

void evaluate_a_grid() {
  constexpr int side = 256;
  std::vector<float> uv;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      uv.insert(uv.end(), {static_cast<float>(x) / side, static_cast<float>(y) / side});
    }
  }
  const float footprint[] = {1.0F / side, 0, 0, 1.0F / side};
  const float lights[] = {0, 0, 1, 0.3F, 0, 1};
  const float view[] = {0, 0, 1};

  const gk::Glint glint({.alpha_x = 0.3, .log_density = 16});
  const std::vector<float> values =
      glint
          .grid(gk::Quantity::brdf,
                {{uv.data(), {side, side, 2}}, {footprint, {2, 2}}, {lights, {2, 3}}, {view, {3}}})
          .to_vector();
  std::cout << "The brightest of " << values.size() << " values is " << std::ranges::max(values)
            << '\n';
}

bool fit_a_photograph() {
  const gk::FlashScene truth{
      .width = 256, .height = 256, .fov_deg = 50, .alpha = 0.2, .log_density = 16};
  const std::vector<float> pixels = gk::render(gk::flash_picture(truth), gk::default_lut());

  const gk::Rig rig{.width = truth.width, .height = truth.height, .fov_deg = truth.fov_deg};
  const gk::FitResult result = gk::fit({{.pixels = pixels, .channels = 3, .rig = rig}});
  // These are the Glint's, whichever model matches better. `result.models` has each model's own.
  for (const char* name : {"alpha", "log_density"}) {
    const auto [value, low, high] = result.parameters.at(name);
    std::cout << name << ' ' << value << " (" << low << " to " << high << ")\n";
  }
  return result.status == gk::FitStatus::ok &&
         std::abs(result.parameters.at("alpha").value - truth.alpha) < 0.01;
}

int main() try {
  evaluate_a_grid();
  return fit_a_photograph() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
