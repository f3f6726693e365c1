// Every distribution of normals.
#include "host/materials/lobe_definition.h"

namespace glintkit::detail {

// Each is in its own folder.
const LobeKind& flakes_kind();
const LobeKind& glint_kind();

std::vector<const LobeKind*> lobe_kinds() {
  return {&smooth_kind(Distribution::ggx), &smooth_kind(Distribution::beckmann),
          &smooth_kind(Distribution::fuzz), &glint_kind(), &flakes_kind()};
}

const LobeKind& lobe_kind(const std::string& name) {
  const std::vector<const LobeKind*> kinds = lobe_kinds();
  const auto found = std::ranges::find(kinds, name, &LobeKind::name);
  require(found != kinds.end(), "there is no lobe '", name,
          "'; there are: ", listed(kinds, &LobeKind::name));
  return **found;
}

}  // namespace glintkit::detail
