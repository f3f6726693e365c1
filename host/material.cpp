#include "host/material.h"

#include "backend/errors.h"
#include "host/albedo_tables.h"

namespace glintkit {
namespace {

void set_lobe(const MaterialParameters& given, MaterialModel& model) {
  if (given.glint) {
    require(given.masking.value_or(Masking::v_cavity) == Masking::v_cavity,
            "a glint lobe brings V-cavity masking, so it takes no other");
    model.distribution = Distribution::beckmann;
    model.masking = Masking::v_cavity;
    model.glint = given.glint->model();
    model.extras.slope_kernel = static_cast<float>(given.glint->parameters().slope_kernel);
    model.extras.mips.last_mip = static_cast<float>(given.glint->lut()->last_mip());
    return;
  }
  require(given.sparkle_tint == 0, "sparkle_tint is ", given.sparkle_tint,
          ", but the material has no glints");
  require(given.distribution != Distribution::fuzz ||
              (given.workflow == Workflow::lobe && !given.energy_compensation),
          "the fuzz distribution is for a bare lobe; a material has the parameter `fuzz`");
  model.distribution = given.distribution;
  model.masking = given.masking.value_or(own_masking(given.workflow));
}

void set_settings(const MaterialParameters& given, MaterialModel& model) {
  const auto set = [&](Field field, const char* name, const Rgb& value, float low, float high) {
    const auto channel = [&](int c) { return float_in_range(name, value[c], low, high); };
    model.settings[static_cast<int>(field)] = {{channel(0), channel(1), channel(2)}, low, high};
  };
  const auto set_number = [&](Field field, const char* name, double value, float high) {
    set(field, name, {value, value, value}, 0, high);
  };
  const GlintParameters lobe =
      given.glint ? given.glint->parameters() : GlintParameters{given.alpha_x, given.alpha_y};
  const bool is_paint = given.workflow == Workflow::paint;
  const bool is_lobe = given.workflow == Workflow::lobe;
  // A fitted paint's weights are relative to its photograph's white.
  const float weight = is_paint ? 1e6F : 1;
  set_number(Field::alpha_x, "alpha", lobe.alpha_x, 1);
  set_number(Field::alpha_y, "alpha", lobe.alpha_y, 1);
  set(Field::direction_deg, "direction_deg", {given.direction_deg}, -720, 720);
  set(Field::base_color, "base_color", is_lobe ? Rgb{} : given.base_color, 0, weight);
  set_number(Field::metallic, "metallic", is_paint ? 0 : given.metallic, 1);
  set_number(Field::specular, "specular",
             given.workflow == Workflow::default_lit ? given.specular : 0.5, 1);
  set(Field::lobe_color,
      is_paint                                   ? "flake_color"
      : given.distribution == Distribution::fuzz ? "color"
                                                 : "f0",
      given.lobe_color, 0, weight);
  set_number(Field::log_density, "log_density", lobe.log_density, 100);
  set_number(Field::relative_area, "relative_area", lobe.relative_area, 1);
  set_number(Field::sparkle_tint, "sparkle_tint", given.sparkle_tint, 1);
  set_number(Field::fuzz, "fuzz", given.fuzz, 1);
  set(Field::fuzz_color, "fuzz_color", given.fuzz_color, 0, 1);
  set_number(Field::fuzz_alpha, "fuzz_alpha", given.fuzz_alpha, 1);
  set_number(Field::coat, "coat", given.coat, weight);
  set_number(Field::coat_alpha, "coat_alpha", given.coat_alpha, 1);
  set(Field::normal, "normal", {0, 0, 1}, -1e6F, 1e6F);
  set_number(Field::occlusion, "occlusion", given.occlusion, 1);
}

}  // namespace

Material::Material(const MaterialParameters& parameters) : parameters_(parameters) {
  model_.workflow = parameters.workflow;
  set_lobe(parameters, model_);
  set_settings(parameters, model_);
  model_.coat_f0 = f0_of_index(float_in_range("coat_index", parameters.coat_index, 1, 4));
  const auto coat_color = [&](int c) {
    return float_in_range("coat_color", parameters.coat_color[c], 0, 1e6);
  };
  model_.coat_color = {coat_color(0), coat_color(1), coat_color(2)};
  model_.coat_shading = float_in_range("coat_shading", parameters.coat_shading, 0, 1);
  model_.albedo.is_schlick = model_.masking == Masking::schlick_ggx;
  model_.albedo.is_anisotropic =
      model_[Field::alpha_x].value[0] != model_[Field::alpha_y].value[0] ||
      model_.glint.correlation != 0;
}

MaterialModel Material::resident(MaterialModel model, Backend& backend, Needs needs) const {
  if (parameters_.energy_compensation) {
    model.albedo.entries = backend.reachable(
        albedo_table(model.distribution, model.masking, model.albedo.is_anisotropic));
  }
  if (parameters_.glint) {
    const LutTable& lut = *parameters_.glint->lut();
    model.glint.lut = lut.view_of(backend.reachable(lut.pairs()));
    model.extras.mips.pairs = needs.mips ? backend.reachable(lut.mip_pairs()) : nullptr;
    model.extras.row_sums = needs.row_sums ? backend.reachable(lut.row_sums()) : nullptr;
  }
  return model;
}

}  // namespace glintkit
