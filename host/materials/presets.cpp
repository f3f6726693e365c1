#include <glintkit/flakes.h>
#include <glintkit/glint.h>
#include <glintkit/presets.h>

#include <algorithm>

#include "backend/support/errors.h"

namespace glintkit {

using namespace detail;

namespace {

MaterialParameters smooth(const Rgb& base_color, double metallic, double roughness,
                          double specular = 0.5) {
  return {.base_color = base_color,
          .metallic = metallic,
          .specular = specular,
          .alpha_x = square(roughness)};
}

/// `given` has its density in flakes per mm^2, and its diameter in mm.
Flakes metric_flakes(FlakesParameters given) {
  given.density *= square(given.uv_size_mm);
  given.diameter /= given.uv_size_mm;
  return Flakes(given);
}

struct Preset {
  const char* name;
  MaterialParameters (*make)();
};

/// Each Glint is set for about 512 pixels to the UV unit.
constexpr Preset presets[] = {
    {"new_plastic", [] { return smooth({0.6, 0.04, 0.03}, 0, 0.2); }},
    {"old_metal", [] { return smooth({0.56, 0.57, 0.58}, 1, 0.55); }},
    {"wet_surface", [] { return smooth({0.08, 0.07, 0.06}, 0, 0.1, 0.7); }},
    {"dry_clay", [] { return smooth({0.45, 0.2, 0.1}, 0, 0.7, 0.3); }},
    {"gold", [] { return smooth({1, 0.67954, 0}, 1, 0.2); }},                  // sRGB 255, 215, 0
    {"bronze", [] { return smooth({0.45641, 0.22323, 0.06125}, 0.9, 0.4); }},  // 180, 130, 70
    {"bronze_patina", [] { return smooth({0.08022, 0.15593, 0.04519}, 0, 0.7); }},  // 80, 110, 60
    {"metallic_paint",
     [] {
       return MaterialParameters{.base_color = {0.03, 0.17, 0.6},
                                 .metallic = 0.85,
                                 .glint = Glint({.alpha_x = 0.35, .log_density = 17.5}),
                                 .sparkle_tint = 0.3,
                                 .coat = 1};
     }},
    {"glitter",
     [] {
       return MaterialParameters{
           .base_color = {0.85, 0.3, 0.45},
           .metallic = 0.95,
           .glint = Glint({.alpha_x = 0.5, .log_density = 12, .level_bias = 1}),
           .sparkle_tint = 0.7};
     }},
    {"snow",
     [] {
       return MaterialParameters{
           .base_color = {0.85, 0.9, 1},
           .metallic = 0.3,
           .glint =
               Glint({.alpha_x = 1, .log_density = 10, .relative_area = 0.5, .density_spread = 4}),
           .sparkle_tint = 0.25};
     }},
    {"velvet",
     [] {
       return MaterialParameters{.base_color = {0.06, 0.002, 0.008},
                                 .specular = 0,
                                 .alpha_x = 1,
                                 .fuzz = 1,
                                 .fuzz_color = {1, 0.18, 0.25},
                                 .fuzz_alpha = 0.2};
     }},
    {"silver_car_paint",
     [] {
       return MaterialParameters{.base_color = {0.06, 0.063, 0.07},
                                 .flake_color = Rgb{0.66, 0.68, 0.72},
                                 .glint = metric_flakes({.alpha_x = 0.28,
                                                         .density = 3000,
                                                         .size_spread = 1.2,
                                                         .glint_angle_deg = 2,
                                                         .diameter = 0.02,
                                                         .sparkle = 0.5,
                                                         .uv_size_mm = 50}),
                                 .sparkle_tint = 0.1,
                                 .coat = 1};
     }},
    {"red_car_paint",
     [] {
       return MaterialParameters{.base_color = {0.16, 0.001, 0.01},
                                 .flake_color = Rgb{0.55, 0.07, 0.025},
                                 .glint = metric_flakes({.alpha_x = 0.22,
                                                         .density = 1200,
                                                         .tail = 0.9,
                                                         .size_spread = 1.5,
                                                         .glint_angle_deg = 2,
                                                         .diameter = 0.025,
                                                         .sparkle = 0.85,
                                                         .uv_size_mm = 50}),
                                 .sparkle_tint = 0.3,
                                 .coat = 1};
     }},
    {"pearl_paint",
     [] {
       return MaterialParameters{.base_color = {0.54, 0.49, 0.42},
                                 .flake_color = Rgb{0.28, 0.3, 0.4},
                                 .glint = metric_flakes({.alpha_x = 0.28,
                                                         .density = 1500,
                                                         .tail = 0.8,
                                                         .size_spread = 1.5,
                                                         .glint_angle_deg = 2,
                                                         .diameter = 0.025,
                                                         .sparkle = 0.6,
                                                         .uv_size_mm = 50}),
                                 .sparkle_tint = 0.8,
                                 .coat = 1};
     }},
    {"coarse_glitter",
     [] {
       return MaterialParameters{.base_color = {0.02, 0.006, 0.002},
                                 .flake_color = Rgb{0.95, 0.58, 0.2},
                                 .glint = metric_flakes({.alpha_x = 0.33,
                                                         .density = 3,
                                                         .size_spread = 0,
                                                         .glint_angle_deg = 6,
                                                         .diameter = 0.6,
                                                         .shape = hexagonal_flakes,
                                                         .sparkle = 0.97,
                                                         .uv_size_mm = 50}),
                                 .sparkle_tint = 0.12};
     }},
    {"fresh_snow",
     [] {
       return MaterialParameters{.base_color = {0.62, 0.68, 0.77},
                                 .flake_color = Rgb{0.2, 0.2, 0.2},
                                 .glint = metric_flakes({.alpha_x = 0.8,
                                                         .density = 10,
                                                         .size_spread = 2,
                                                         .glint_angle_deg = 3,
                                                         .diameter = 0.3,
                                                         .uv_size_mm = 200}),
                                 .sparkle_tint = 0.5};
     }},
};

}  // namespace

std::vector<std::string> preset_names() {
  std::vector<std::string> names;
  for (const Preset& each : presets) {
    names.emplace_back(each.name);
  }
  return names;
}

MaterialParameters preset(const std::string& name) {
  const auto* found = std::ranges::find(presets, name, &Preset::name);
  require(found != std::end(presets), "there is no preset '", name,
          "'; there are: ", listed(presets, &Preset::name));
  return found->make();
}

}  // namespace glintkit
