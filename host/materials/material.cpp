#include "host/materials/material.h"

#include "host/materials/albedo_tables.h"

namespace glintkit {

using namespace detail;

namespace {

Masking masking_of(const MaterialParameters& given, const LobeKind& kind) {
  require(!kind.has_glints() || given.masking.value_or(Masking::v_cavity) == Masking::v_cavity,
          "a glint lobe brings V-cavity masking, so it takes no other");
  return given.masking.value_or(kind.has_glints() ? Masking::v_cavity
                                                  : own_masking(given.workflow));
}

void set(MaterialModel& model, const TableEntry& entry, const std::vector<double>& values) {
  const auto at = [&](std::size_t c) {
    return static_cast<float>(values[std::min(c, values.size() - 1)]);
  };
  model[entry.field] = {
      {at(0), at(1), at(2)}, static_cast<float>(entry.low), static_cast<float>(entry.high)};
  if (entry.field == Field::alpha_x) {
    model[Field::alpha_y] = model[Field::alpha_x];
    model[Field::alpha_y].value[0] = at(1);
  }
}

}  // namespace

MaterialDefinition::MaterialDefinition(const MaterialParameters& parameters)
    : given(parameters),
      lobe(
          given.glint
              ? *given.glint
              : smooth_kind(given.distribution).make({{"alpha", {given.alpha_x, given.alpha_y}}})) {
  const LobeKind& kind = lobe->kind;
  const bool is_lobe = given.workflow == Workflow::lobe;
  const bool is_fuzz = kind.as_bare_lobe == takers::fuzz_lobe;
  require(is_lobe || !is_fuzz,
          "the fuzz distribution is for a bare lobe; a material has the parameter `fuzz`");
  model = {given.workflow, masking_of(given, kind), given.workflow != Workflow::paint && !is_fuzz};
  for (const TableEntry& entry : kind.parameters) {
    if (entry.field != Field::none) {
      set(model, taken.emplace_back(entry), lobe->values.at(entry.name));
    }
  }
  const unsigned taker = is_lobe ? kind.as_bare_lobe : taker_of(given.workflow);
  const ParameterValues values = values_of(given, material_rows);
  for (TableEntry entry : material_table()) {
    const std::vector<double>& own = values.at(entry.name);
    if (entry.has(trait::weight) && given.workflow == Workflow::paint) {
      entry.high = largest_weight;
    }
    const bool lacks_glints = entry.has(trait::needs_glints) && !kind.has_glints();
    if ((entry.takers & taker) != 0 && !lacks_glints) {
      entry.check(own);
      taken.push_back(entry);
    } else if (own != entry.usual) {  // unless it is taken by another name
      const auto is_alias = [&](const TableEntry& other) {
        return other.field == entry.field && (other.takers & taker) != 0;
      };
      require(!lacks_glints && std::ranges::any_of(material_table(), is_alias), entry.name, " is ",
              own[0],
              lacks_glints ? ", but the material has no glints"
                           : ", but this workflow does not take it");
    }
    set(model, entry, own);
    reach = own == entry.usual ? reach : std::max(reach, entry.reach);
  }
  if (is_lobe) {
    model[Field::base_color] = {};
  }
  model.coat_f0 = f0_of_index(static_cast<float>(given.coat_index));
  const Alpha alpha = lobe->alpha;
  model.albedo = {nullptr, alpha.x != alpha.y || lobe->slope_correlation() != 0,
                  model.masking == Masking::schlick_ggx, lobe->slope_correlation()};
}

MaterialModel MaterialDefinition::resident(MaterialModel mapped, Backend& backend) const {
  if (given.energy_compensation) {
    mapped.albedo.entries =
        backend.reachable(albedo_table(lobe->kind, mapped.masking, mapped.albedo.is_anisotropic));
  }
  return mapped;
}

Material::Material(const MaterialParameters& parameters)
    : definition_(std::make_shared<MaterialDefinition>(parameters)) {}

const MaterialParameters& Material::parameters() const { return definition_->given; }

bool Material::has_glints() const { return definition_->lobe->kind.has_glints(); }

}  // namespace glintkit
