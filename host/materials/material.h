#pragma once

#include "host/materials/lobe_definition.h"

namespace glintkit::detail {

/// What a Material holds.
struct MaterialDefinition {
  explicit MaterialDefinition(const MaterialParameters& parameters);

  MaterialParameters given;
  Lobe lobe;
  ParameterTable taken;  // the lobe's parameters and the material's, with this one's ranges
  MaterialModel model{};
  Reach reach = Reach::base;  // the deepest of the material's parameters that are not defaults

  /// Puts the tables of a model that maps may have changed where this back end reads them.
  MaterialModel resident(MaterialModel mapped, Backend& backend) const;
};

}  // namespace glintkit::detail
