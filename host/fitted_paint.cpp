#include "host/fitted_paint.h"

#include "backend/errors.h"

namespace glintkit {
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
  // The fit's shading is 1 along the normal, and a material's is less, so the colours make up for
  // it.
  const double shading = value("coat_shading", 0);
  const double shaded = shading / square(1 - Paint::coat_f0);
  const double gain = 1 - shading + shaded;
  const double unit = is_calibrated ? 1 : 1 / pi;
  return {
      .workflow = Workflow::paint,
      .base_color = color("base", unit * gain * value("diffuse", 0)),
      .lobe_color = color("flake", unit * gain * needed("flake_brightness") / glint.relative_area),
      .glint = Glint(glint, lut),
      .direction_deg = value("direction_deg", 0),
      .sparkle_tint = value_of(colors, "sparkle_tint", 0),
      .coat = unit * value("coat", 0) / Paint::coat_f0,
      .coat_alpha = value("coat_alpha", MaterialParameters{}.coat_alpha),
      .coat_color = color("coat", 1),
      .coat_shading = shaded / gain};
}

}  // namespace glintkit
