#include "host/maps.h"

#include "backend/errors.h"

namespace glintkit {
namespace {

const std::vector<MapKind>& map_kinds() {
  using enum Field;
  static const std::vector<MapKind> kinds{{"alpha", {alpha_x, alpha_y}},
                                          {"alpha_x", {alpha_x}},
                                          {"alpha_y", {alpha_y}},
                                          {"roughness", {alpha_x, alpha_y}, 1, true},
                                          {"roughness_x", {alpha_x}, 1, true},
                                          {"roughness_y", {alpha_y}, 1, true},
                                          {"direction_deg", {direction_deg}},
                                          {"base_color", {base_color}, 3},
                                          {"metallic", {metallic}},
                                          {"specular", {specular}},
                                          {"flake_color", {lobe_color}, 3},
                                          {"f0", {lobe_color}, 3},
                                          {"color", {lobe_color}, 3},
                                          {"log_density", {log_density}},
                                          {"relative_area", {relative_area}},
                                          {"sparkle_tint", {sparkle_tint}},
                                          {"fuzz", {fuzz}},
                                          {"fuzz_color", {fuzz_color}, 3},
                                          {"fuzz_alpha", {fuzz_alpha}},
                                          {"fuzz_roughness", {fuzz_alpha}, 1, true},
                                          {"coat", {coat}},
                                          {"coat_alpha", {coat_alpha}},
                                          {"coat_roughness", {coat_alpha}, 1, true},
                                          {"normal", {normal}, 3},
                                          {"occlusion", {occlusion}}};
  return kinds;
}

bool takes(const Material& material, const MapKind& kind) {
  const Workflow workflow = material.model().workflow;
  const bool is_lobe = workflow == Workflow::lobe;
  const bool is_fuzz = material.model().distribution == Distribution::fuzz;
  switch (kind.fields[0]) {
    case Field::alpha_x:
    case Field::alpha_y:
    case Field::direction_deg:
      return !is_fuzz || kind.fields.size() == 2;
    case Field::normal:
      return true;
    case Field::metallic:
      return workflow == Workflow::default_lit || workflow == Workflow::cook_torrance;
    case Field::specular:
      return workflow == Workflow::default_lit;
    case Field::lobe_color:
      return kind.name == std::string_view(workflow == Workflow::paint         ? "flake_color"
                                           : is_fuzz                           ? "color"
                                           : is_lobe && !material.has_glints() ? "f0"
                                                                               : "");
    case Field::log_density:
    case Field::relative_area:
      return material.has_glints();
    case Field::sparkle_tint:
      return material.has_glints() && !is_lobe;
    default:
      return !is_lobe;
  }
}

}  // namespace

const MapKind& map_kind(const Material& material, const std::string& name) {
  std::string names;
  for (const MapKind& kind : map_kinds()) {
    if (takes(material, kind)) {
      if (name == kind.name) {
        return kind;
      }
      names.append(names.empty() ? "" : ", ").append(kind.name);
    }
  }
  throw std::invalid_argument(text("this takes no map of '", name, "', but does take: ", names));
}

const MapKind& MappedModel::add(const std::string& name) {
  const MapKind& kind = map_kind(material_, name);
  for (const Field field : kind.fields) {
    require(mapped_.insert(field).second, name,
            " and another map give the same width (alpha = roughness squared)");
    model_.settings[static_cast<int>(field)].is_root = kind.is_root;
  }
  if (kind.fields[0] == Field::alpha_x || kind.fields[0] == Field::alpha_y) {
    model_.albedo.is_anisotropic = kind.fields.size() == 1 || model_.glint.correlation != 0;
  }
  return kind;
}

}  // namespace glintkit
