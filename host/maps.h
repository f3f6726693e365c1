// Parameters that differ from place to place, by the names that callers give them.
#pragma once

#include <set>

#include "host/material.h"

namespace glintkit {

struct MapKind {
  const char* name;
  std::vector<Field> fields;
  int components = 1;
  bool is_root = false;  // it holds roughness, and not alpha
};

/// Throws, with the names that this material does take, if it takes no such map.
const MapKind& map_kind(const Material& material, const std::string& name);

/// A material's model, as a call's maps change it.
class MappedModel {
 public:
  explicit MappedModel(const Material& material) : material_(material), model_(material.model()) {}

  const MapKind& add(const std::string& name);
  const MaterialModel& model() const { return model_; }

 private:
  const Material& material_;
  MaterialModel model_;
  std::set<Field> mapped_;
};

}  // namespace glintkit
