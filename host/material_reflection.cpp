// A material's lists and grids, each through the fastest kernels that can give it.
#include "host/material_call.h"

namespace glintkit {
namespace {

using namespace calls;

/// True if nothing but the directions varies, and nothing lies over the base.
bool is_bare(const Material& material, const Call& call) {
  const MaterialParameters& given = material.parameters();
  const MaterialModel& model = material.model();
  return (model.workflow == Workflow::default_lit || model.workflow == Workflow::cook_torrance) &&
         model.distribution == Distribution::ggx && model.masking == own_masking(model.workflow) &&
         call.list.operand_count == 2 && !given.energy_compensation && !given.is_monochrome &&
         given.direction_deg == 0 && given.fuzz == 0 && given.coat == 0 &&
         given.coat_shading == 0 && given.occlusion == 1;
}

/// True if the glint lobe's own kernels give this call's D.
bool has_plain_glints(const Material& material, const FieldOperands& fields) {
  using enum Field;
  return material.has_glints() && material.parameters().sparkle_tint == 0 &&
         material.parameters().direction_deg == 0 &&
         std::ranges::none_of(std::array{alpha_x, alpha_y, direction_deg, log_density,
                                         relative_area, sparkle_tint, normal, slope_footprint},
                              [&](Field field) { return fields.has(field); });
}

SampleList plain_list(const Call& call, std::initializer_list<Field> roles) {
  SampleList list{call.list.axes, {}, 0, call.list.begin, call.list.count};
  for (const Field field : roles) {
    list.operands[list.operand_count++] = call.list.operands[call.fields[field]];
  }
  return list;
}

Evaluation bare_brdf(const Material& material, const Call& call) {
  const BaseLayer<float> base = Surface<float>(material.model(), NoFields{}).base();
  AnySmoothModel model = BareModel<Workflow::default_lit>{base};
  if (base.workflow == Workflow::cook_torrance) {
    model = BareModel<Workflow::cook_torrance>{base};
  }
  const SampleList list = plain_list(call, {Field::light, Field::view});
  return call.evaluation(3, smooth_core_seconds, [=](Backend& backend, const Output& out) {
    backend.evaluate(model, list, out);
  });
}

/// On a GPU, the glint lobe's kernel is so much faster alone that a second pass is worth it.
void in_two_passes(const Glint& glint, Call call, const Reflect<false>& rest, Backend& backend,
                   const Output& out) {
  const Scratch ndf = backend.scratch(call.list.count);
  backend.evaluate(glint.model(), *glint.lut(), Quantity::ndf,
                   plain_list(call, {Field::light, Field::view, Field::uv, Field::footprint}),
                   ndf.output());
  // The second pass does not read the UV, so D takes its operand.
  const int operand = call.fields[Field::uv];
  call.list.operands[operand] = Operand{.components = 1}.packed_at(ndf.data.get(), call.list.axes);
  call.list.operands[operand].memory = ndf.memory;
  call.fields.set(Field::ndf, operand);
  backend.evaluate({rest, call.fields, smooth_core_seconds}, call.list, out);
}

Evaluation reflect(const Material& material, Reflection quantity, const Call& call) {
  require(quantity != Reflection::pdf || call.model.distribution != Distribution::fuzz,
          "fuzz has no sampler");
  if (quantity == Reflection::brdf && is_bare(material, call)) {
    return bare_brdf(material, call);
  }
  const bool is_rgb = quantity == Reflection::brdf &&
                      (!material.parameters().is_monochrome || call.fields.has(Field::lobe_color));
  const double core_seconds = material.has_glints() ? glint_core_seconds : smooth_core_seconds;
  return call.evaluation(is_rgb ? 3 : 1, core_seconds, [=](Backend& backend, const Output& out) {
    const MaterialModel model =
        material.resident(call.model, backend,
                          {call.fields.has(Field::slope_footprint), quantity == Reflection::pdf});
    const std::optional<Glint>& glint = material.parameters().glint;
    if (!glint) {
      backend.evaluate({Reflect<false>{model, quantity, is_rgb}, call.fields, core_seconds},
                       call.list, out);
    } else if (out.memory != host_memory && quantity != Reflection::pdf &&
               has_plain_glints(material, call.fields)) {
      in_two_passes(*glint, call, {model, quantity, is_rgb}, backend, out);
    } else {
      backend.evaluate({Reflect<true>{model, quantity, is_rgb}, call.fields, core_seconds},
                       call.list, out);
    }
  });
}

/// Adds axes of length 1 after an array's sample axes, and returns those.
Shape make_room(const char* name, ArrayView& array, const Shape& item, std::size_t axes) {
  const Argument argument{name, &array, item};
  Shape own = broadcast_shape({&argument, 1});
  array.shape.insert(array.shape.end() - std::ssize(item), axes, 1);
  array.strides.insert(array.strides.end() - std::ssize(item), axes, 0);
  return own;
}

}  // namespace

Evaluation Material::list(Reflection quantity, const NamedArrays& arrays) const {
  std::vector inputs{uv(has_glints()), footprint(has_glints()), light(), view()};
  if (has_glints() && quantity != Reflection::pdf) {
    inputs.push_back({"slope_footprint", Field::slope_footprint, {2, 2}, false});
  }
  return reflect(*this, quantity, {*this, inputs, arrays});
}

Evaluation Material::grid(Reflection quantity, const NamedArrays& arrays) const {
  const bool has_uv = has_glints() || arrays.contains("uv");
  const std::vector inputs = has_uv ? std::vector{view(), light(), footprint(true), uv(true)}
                                    : std::vector{view(), light()};
  for (const Input& input : inputs) {
    require(arrays.contains(input.name), "this call needs ", input.name);
  }
  require(has_uv || arrays.size() == inputs.size(),
          "maps follow a grid's UVs, so give uv and footprints too");
  if (const std::optional<Glint>& glint = parameters_.glint;
      glint && arrays.size() == inputs.size()) {
    const GlintArrays axes{arrays.at("uv"), arrays.at("footprint"), arrays.at("light"),
                           arrays.at("view")};
    if (quantity == Reflection::ndf && parameters_.direction_deg == 0) {
      return glint->grid(Quantity::ndf, axes);
    }
    if (quantity == Reflection::brdf && !parameters_.is_monochrome) {
      return shared_grid(*glint, axes);
    }
  }
  NamedArrays spread = arrays;
  Shape counts;
  std::size_t inner_axes = 0;
  for (const Input& input : inputs) {
    const Shape own = make_room(input.name, spread.at(input.name), input.item, inner_axes);
    if (input.field != Field::uv) {
      counts.insert(counts.begin(), element_count(own));
      inner_axes += own.size();
    }
  }
  for (auto& [name, array] : spread) {
    if (std::ranges::find(inputs, name, &Input::name) == inputs.end()) {
      make_room(name.c_str(), array, item_of(map_kind(*this, name)), inner_axes);
    }
  }
  Call call(*this, inputs, spread);
  call.shape.resize(call.shape.size() - inner_axes);
  call.shape.insert(call.shape.end(), counts.begin(), counts.end());
  return reflect(*this, quantity, call);
}

/// Nothing but D depends on the UV, so the glint lobe's own grid does nearly all the work.
Evaluation Material::shared_grid(const Glint& glint, const GlintArrays& arrays) const {
  CheckedGrid grid = checked_grid(arrays);
  const GridAxes axes = grid.axes;
  NamedArrays pairs{{"light", arrays.light}, {"view", arrays.view}};
  make_room("light", pairs.at("light"), {3}, arrays.view.shape.size() - 1);
  const Call terms_call(*this, {light(), view()}, pairs);
  grid.shape.push_back(3);
  Evaluation::Work work = [=, *this](Backend& backend, const Output& out) {
    const std::int64_t directions = terms_call.list.count;
    const Scratch terms = backend.scratch(directions * FindTerms::channels());
    backend.evaluate({FindTerms{resident(model_, backend)}, terms_call.fields, smooth_core_seconds},
                     terms_call.list, terms.output());
    Operation apply{ApplyTerms{}, {}, 2e-9};
    for (int n = 0; const Field field : {Field::rest, Field::gain, Field::ndf}) {
      apply.fields.set(field, n++);
    }
    const ArrayView rest{
        terms.data.get(), {directions, 3}, {FindTerms::channels(), 1}, terms.memory};
    const ArrayView gain{rest.data + 3, rest.shape, rest.strides, terms.memory};
    const Surface<float> surface(model_, NoFields{});
    const Tints<float> tints = surface.tints();
    const Vec2<float> channel_tints[] = {tints.red, tints.green, tints.blue};
    const int passes = surface.has_tint() ? 3 : 1;
    const std::int64_t block_samples = terms.memory == host_memory ? 1 << 23 : 1 << 27;
    const std::int64_t block =
        std::clamp<std::int64_t>(block_samples / axes.samples_per_uv(), 1, axes.uv.count);
    const std::int64_t plane = block * axes.samples_per_uv();
    const Scratch values = backend.scratch(passes * plane);
    for (std::int64_t first = 0; first < axes.uv.count; first += block) {
      GridAxes part = axes;
      part.uv = axes.uv.part(first, lesser(block, axes.uv.count - first));
      for (int c = 0; c < passes; ++c) {
        part.look = {{channel_tints[c]}, surface.axis()};
        backend.grid(glint.model(), *glint.lut(), Quantity::ndf, part,
                     values.output().from(c * plane));
      }
      const ArrayView ndf{values.data.get(),
                          {part.uv.count * axes.footprints.count, directions, 3},
                          {directions, 1, passes == 3 ? plane : 0},
                          values.memory};
      const Argument arguments[] = {{"rest", &rest, {3}}, {"gain", &gain, {3}}, {"ndf", &ndf, {3}}};
      backend.evaluate(apply, sample_list<WideList>(arguments),
                       out.from(first * axes.samples_per_uv() * 3));
    }
  };
  return {grid.shape,
          {axes.uv, axes.footprints, axes.lights, axes.views},
          grid.core_seconds / 3,
          std::move(work)};
}

}  // namespace glintkit
