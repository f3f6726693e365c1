// Parameters that differ from place to place, by the names that callers give them.
#pragma once

#include <set>

#include "host/materials/material.h"

namespace glintkit::detail {

struct MapKind {
  std::string name;
  const TableEntry* parameter;
  std::vector<Field> fields;
  bool is_root;  // it holds roughness, and not alpha

  Shape item() const {
    using enum TableEntry::Form;
    return parameter->form == number || parameter->form == pair ? Shape{} : Shape{3};
  }
};

/// Throws, with the names that this material does take, if it takes no such map.
MapKind map_kind(const Material& material, const std::string& name);

/// A material's model, as a call's maps change it.
struct MappedModel {
  MaterialModel model;
  Reach reach;  // the deepest of the parameters that are mapped or not defaults
  std::set<Field> mapped;

  explicit MappedModel(const Material& material) : model(material->model), reach(material->reach) {}

  void add(const MapKind& kind);
};

}  // namespace glintkit::detail
