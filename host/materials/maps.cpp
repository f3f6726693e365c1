#include "host/materials/maps.h"

namespace glintkit::detail {

namespace {

/// A width may be given as its roughness, and a pair one axis at a time.
std::vector<MapKind> maps_of(const TableEntry& entry) {
  std::vector<MapKind> kinds;
  for (int root = 0; entry.has(trait::map) && root <= (entry.has(trait::width) ? 1 : 0); ++root) {
    std::string name = entry.name;
    if (root == 1) {
      name.replace(name.find("alpha"), std::string::npos, "roughness");
    }
    kinds.push_back({name, &entry, {entry.field}, root == 1});
    if (entry.field == Field::alpha_x) {
      kinds.back().fields.push_back(Field::alpha_y);
    }
    if (entry.form == TableEntry::Form::pair) {
      kinds.push_back({name + "_x", &entry, {Field::alpha_x}, root == 1});
      kinds.push_back({name + "_y", &entry, {Field::alpha_y}, root == 1});
    }
  }
  return kinds;
}

}  // namespace

MapKind map_kind(const Material& material, const std::string& name) {
  std::vector<std::string> names;
  for (const TableEntry& entry : material->taken) {
    for (MapKind& kind : maps_of(entry)) {
      if (kind.name == name) {
        return std::move(kind);
      }
      names.push_back(std::move(kind.name));
    }
  }
  throw std::invalid_argument(
      text("this takes no map of '", name, "', but does take: ", listed(names, std::identity())));
}

void MappedModel::add(const MapKind& kind) {
  for (const Field field : kind.fields) {
    require(mapped.insert(field).second, kind.name,
            " and another map give the same width (alpha = roughness squared)");
    model[field].is_root = kind.is_root;
  }
  require(
      !kind.parameter->has(trait::shapes_mean) || model[Field::energy_compensation].value[0] == 0,
      "energy compensation reads a table for one ", kind.name, ", so it takes no map of that");
  if (kind.parameter->field == Field::alpha_x) {
    model.albedo.is_anisotropic = kind.fields.size() == 1 || model.albedo.correlation != 0;
  }
  reach = std::max(reach, kind.parameter->reach);
}

}  // namespace glintkit::detail
