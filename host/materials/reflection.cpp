// A material's lists and grids, each through the fastest kernels that can give it.
#include "host/materials/call.h"

namespace glintkit {

using namespace detail;
using namespace input;

namespace {

SampleList plain_list(const Call& call, std::initializer_list<Field> roles) {
  SampleList list{call.list.axes, {}, 0, call.list.begin, call.list.count};
  for (const Field field : roles) {
    list.operands[list.operand_count++] = call.list.operands[call.fields[field]];
  }
  return list;
}

BaseLayer<float> base_of(const Material& material) {
  const NoFields none;
  ParameterReader<float, NoFields> read{material->model, none};
  return read_base(read);
}

/// The lobe's own kernel finds D, and a second pass the rest.
void in_two_passes(LobeKernels& lobe, Call call, const Reflect<true>& second, Backend& backend,
                   const OutputView& out) {
  const Scratch ndf = backend.scratch(call.list.count);
  lobe.list(Quantity::ndf,
            plain_list(call, {Field::light, Field::view, Field::uv, Field::footprint}),
            ndf.output());
  // The second pass does not read the UV, so D takes its operand.
  const int operand = call.fields[Field::uv];
  call.list.operands[operand] = Operand{.components = 1}.packed_at(ndf.data.get(), call.list.axes);
  call.list.operands[operand].memory = ndf.memory;
  call.fields.set(Field::ndf, operand);
  lobe.operate({second, call.fields, layers_core_seconds}, call.list, out);
}

Evaluation reflect(const Material& material, Reflection quantity, const Call& call) {
  if (quantity == Reflection::pdf) {
    checked_random_count(material);
  }
  const bool is_rgb = quantity == Reflection::brdf &&
                      (!material->given.is_monochrome || call.fields.has(Field::lobe_color));
  const double core_seconds = core_seconds_of(material);
  if (is_rgb && call.reach == Reach::base && call.list.operand_count == 2) {
    if (Plan::Work work = material->lobe->bare_material(
            base_of(material), plain_list(call, {Field::light, Field::view}))) {
      return call.evaluation(3, core_seconds, std::move(work));
    }
  }
  const LobeUses uses{call.fields.has(Field::slope_footprint), quantity == Reflection::pdf};
  const bool has_plain_ndf = call.reach <= Reach::layers && !uses.slope_filter && !uses.sampler;
  return call.evaluation(
      is_rgb ? 3 : 1, core_seconds, [=](Backend& backend, const OutputView& out) {
        const MaterialModel model = material->resident(call.model, backend);
        const auto lobe = material->lobe->kernels(backend, uses);
        if (has_plain_ndf && material->lobe->kind.has_fast_list && out.memory != host_memory) {
          in_two_passes(*lobe, call, {model, quantity, is_rgb}, backend, out);
        } else {
          lobe->operate({Reflect<false>{model, quantity, is_rgb}, call.fields, core_seconds},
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

/// For a material without maps, whose parameters reach no deeper than a GridLook. Nothing but D
/// depends on the UV, so the lobe's own grid does nearly all the work.
Evaluation shared_grid(const Material& material, Reflection quantity, const GlintArrays& arrays) {
  auto [plan, axes] = check_grid(material->lobe->kind, arrays);
  const float strength = material->model[Field::sparkle_tint].value[0];
  axes.look.axis = on_unit_circle(material->model[Field::direction_deg].value[0] * (1 / 360.0F));
  if (quantity == Reflection::ndf) {
    plan.work = [material, axes = axes](Backend& backend, const OutputView& out) {
      backend.grid(*material->lobe->kernels(backend), Quantity::ndf, axes, out);
    };
    return std::move(plan);
  }
  NamedArrays pairs{{"light", arrays.light}, {"view", arrays.view}};
  make_room("light", pairs.at("light"), {3}, arrays.view.shape.size() - 1);
  const Call terms_call(material, {light(), view()}, pairs);
  plan.shape.push_back(3);
  plan.core_seconds /= 3;
  plan.work = [=, axes = axes](Backend& backend, const OutputView& out) {
    const auto lobe = material->lobe->kernels(backend);
    const std::int64_t directions = terms_call.list.count;
    const Scratch terms = backend.scratch(directions * FindTerms::channels());
    lobe->operate({FindTerms{material->resident(material->model, backend)}, terms_call.fields,
                   layers_core_seconds},
                  terms_call.list, terms.output());
    Operation apply{ApplyTerms{}, {}, 2e-9};
    for (int n = 0; const Field field : {Field::other_lobes, Field::ndf_weight, Field::ndf}) {
      apply.fields.set(field, n++);
    }
    const ArrayView others{
        terms.data.get(), {directions, 3}, {FindTerms::channels(), 1}, terms.memory};
    const ArrayView weights{others.data + 3, others.shape, others.strides, terms.memory};
    const Tints<float> tints = tints_of(base_of(material).f0, strength);
    const Vec2<float> channel_tints[] = {tints.red, tints.green, tints.blue};
    const int passes = strength > 0 ? 3 : 1;
    const std::int64_t block_samples = terms.memory == host_memory ? 1 << 23 : 1 << 27;
    const std::int64_t block =
        std::clamp<std::int64_t>(block_samples / axes.samples_per_uv(), 1, axes.uv.count);
    const std::int64_t plane = block * axes.samples_per_uv();
    const Scratch values = backend.scratch(passes * plane);
    for (std::int64_t first = 0; first < axes.uv.count; first += block) {
      GridAxes part = axes;
      part.uv = axes.uv.part(first, lesser(block, axes.uv.count - first));
      for (int c = 0; c < passes; ++c) {
        part.look.tint = channel_tints[c];
        backend.grid(*lobe, Quantity::ndf, part, values.output().from(c * plane));
      }
      const ArrayView ndf{values.data.get(),
                          {part.uv.count * axes.footprints.count, directions, 3},
                          {directions, 1, passes == 3 ? plane : 0},
                          values.memory};
      const Argument arguments[] = {
          {"others", &others, {3}}, {"weights", &weights, {3}}, {"ndf", &ndf, {3}}};
      lobe->operate(apply, sample_list<WideList>(arguments),
                    out.from(first * axes.samples_per_uv() * 3));
    }
  };
  return std::move(plan);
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
  if (definition_->lobe->kind.shares_grid && arrays.size() == inputs.size() &&
      definition_->reach <= Reach::look && quantity != Reflection::pdf &&
      (quantity == Reflection::ndf || !parameters().is_monochrome)) {
    return shared_grid(
        *this, quantity,
        {arrays.at("uv"), arrays.at("footprint"), arrays.at("light"), arrays.at("view")});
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
      make_room(name.c_str(), array, map_kind(*this, name).item(), inner_axes);
    }
  }
  Call call(*this, inputs, spread);
  call.shape.resize(call.shape.size() - inner_axes);
  call.shape.insert(call.shape.end(), counts.begin(), counts.end());
  return reflect(*this, quantity, call);
}

}  // namespace glintkit
