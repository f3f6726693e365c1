#include <glintkit/fit.h>

#include <glintkit/flakes.h>
#include <glintkit/glint.h>

#include "backend/support/errors.h"
#include "model/photograph/paint.h"

namespace glintkit {

using namespace detail;

namespace {

double value_of(const Estimates& estimates, const std::string& name, double otherwise) {
  const auto found = estimates.find(name);
  return found == estimates.end() || std::isnan(found->second.value) ? otherwise
                                                                     : found->second.value;
}

}  // namespace

MaterialParameters fitted_paint(const Estimates& parameters, const Estimates& colors,
                                const Lut& lut, bool is_calibrated) {
  const auto value = [&](const char* name, double otherwise) {
    return value_of(parameters, name, otherwise);
  };
  const auto needed = [&](const char* name) {
    const double found = value(name, -1);
    require(found >= 0, "this fit did not determine ", name, ", so it gives no material");
    return found;
  };
  const auto color = [&](const std::string& lobe, double weight) {
    const auto channel = [&](const char* name) {
      return weight * value_of(colors, lobe + name, 1);
    };
    return Rgb{channel("_red"), channel("_green"), channel("_blue")};
  };
  const double alpha = needed("alpha");
  const double alpha_x = min(value("alpha_x", alpha), 1.0);
  const double alpha_y = min(value("alpha_y", alpha), 1.0);
  const bool is_flakes = parameters.contains("density");
  const char* density = is_flakes ? "density" : "log_density";
  const bool has_only_a_bound = value(density, -1) < 0 && parameters.contains(density) &&
                                !std::isnan(parameters.at(density).low);
  const bool is_smooth = has_only_a_bound || value("sparkle", 1) == 0;
  const double area = is_smooth ? 1 : value("relative_area", 1);
  const auto lobe = [&]() -> Lobe {
    if (!is_flakes) {
      return Glint({.alpha_x = alpha_x,
                    .alpha_y = alpha_y,
                    .log_density = is_smooth ? 100 : needed(density),
                    .relative_area = area,
                    .density_spread = value("density_spread", 2)},
                   lut);
    }
    const FlakesParameters usual;
    return Flakes({.alpha_x = alpha_x,
                   .alpha_y = alpha_y,
                   .density = is_smooth ? usual.density : needed(density),
                   .tail = needed("tail"),
                   .size_spread = value("size_spread", usual.size_spread),
                   .glint_angle_deg = value("glint_angle_deg", usual.glint_angle_deg),
                   .sparkle = is_smooth ? 0 : needed("sparkle")});
  };
  const auto [gain, shading] = MaterialShading<double>(value("coat_shading", 0));
  const double unit = gain * (is_calibrated ? 1 : 1 / pi);
  return {.workflow = Workflow::paint,
          .base_color = color("base", unit * value("diffuse", 0)),
          .flake_color = color("flake", unit * needed("flake_brightness") / area),
          .glint = lobe(),
          .direction_deg = value("direction_deg", 0),
          .sparkle_tint = value_of(colors, "sparkle_tint", 0),
          .coat = value("coat", 0),
          .coat_alpha = value("coat_alpha", MaterialParameters{}.coat_alpha),
          .coat_color = color("coat", 1),
          .coat_shading = shading};
}

}  // namespace glintkit
