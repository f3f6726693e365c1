#include <glintkit/fit.h>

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
  const bool is_smooth = value("log_density", -1) < 0 && parameters.contains("log_density") &&
                         !std::isnan(parameters.at("log_density").low);
  const GlintParameters glint{.alpha_x = min(value("alpha_x", alpha), 1.0),
                              .alpha_y = min(value("alpha_y", alpha), 1.0),
                              .log_density = is_smooth ? 100 : needed("log_density"),
                              .relative_area = is_smooth ? 1 : value("relative_area", 1),
                              .density_spread = value("density_spread", 2)};
  const double unit = is_calibrated ? 1 : 1 / pi;
  const Layers<double> layers =
      PaintWeightsOf<double>{unit * needed("flake_brightness"),
                             unit * value("diffuse", 0),
                             unit * value("coat", 0),
                             value("coat_alpha", MaterialParameters{}.coat_alpha),
                             0,
                             value("coat_shading", 0)}
          .layers<double>();
  return {.workflow = Workflow::paint,
          .base_color = color("base", layers.base.diffuse.x),
          .flake_color = color("flake", layers.base.f0.x / glint.relative_area),
          .glint = Glint(glint, lut),
          .direction_deg = value("direction_deg", 0),
          .sparkle_tint = value_of(colors, "sparkle_tint", 0),
          .coat = layers.coat.weight,
          .coat_alpha = layers.coat.alpha,
          .coat_color = color("coat", 1),
          .coat_shading = layers.coat.shading};
}

}  // namespace glintkit
