// From a material's calls to jobs over lists.
#include <algorithm>

#include "backend/errors.h"
#include "host/maps.h"

namespace glintkit {
namespace {

constexpr double smooth_core_seconds = 1e-8;
constexpr double glint_core_seconds = 7e-8;

struct Input {
  const char* name;
  Field field;
  Shape item;
  bool is_required = true;
};

Input light() { return {"light", Field::light, {3}}; }
Input view() { return {"view", Field::view, {3}}; }
Input uv(bool is_required) { return {"uv", Field::uv, {2}, is_required}; }
Input footprint(bool is_required) { return {"footprint", Field::footprint, {2, 2}, is_required}; }

Shape item_of(const MapKind& kind) {
  return kind.components > 1 ? Shape{kind.components} : Shape{};
}

/// A call's arrays as one list.
struct Call {
  WideList list;
  FieldOperands fields;
  Shape shape;
  MaterialModel model;

  Call(const Material& material, const std::vector<Input>& inputs, const NamedArrays& arrays) {
    std::vector<Argument> arguments;
    for (const Input& input : inputs) {
      const auto found = arrays.find(input.name);
      require(found != arrays.end() || !input.is_required, "this call needs ", input.name);
      if (found != arrays.end()) {
        fields.set(input.field, static_cast<int>(arguments.size()));
        arguments.push_back({input.name, &found->second, input.item});
      }
    }
    MappedModel mapped(material);
    for (const auto& [name, array] : arrays) {
      if (std::ranges::find(inputs, name, &Input::name) == inputs.end()) {
        const MapKind& kind = mapped.add(name);
        for (const Field field : kind.fields) {
          fields.set(field, static_cast<int>(arguments.size()));
        }
        arguments.push_back({kind.name, &array, item_of(kind)});
      }
    }
    list = sample_list<WideList>(arguments);
    shape = broadcast_shape(arguments);
    model = mapped.model();
  }

  /// `make_job` takes the model, once its tables are where the back end reads them.
  template <class MakeJob>
  Evaluation evaluation(const Material& material, Needs needs, double core_seconds,
                        MakeJob make_job) const {
    const int channels = Operation{make_job(model)}.channels();
    Shape result = shape;
    if (channels > 1) {
      result.push_back(channels);
    }
    std::vector<SampleList> inputs;
    inputs.reserve(list.operand_count);
    for (int n = 0; n < list.operand_count; ++n) {
      inputs.push_back(list.only(n));
    }
    // As for plain smooth lobes, the bus would take longer than the CPU does.
    const double on_cpu = core_seconds > smooth_core_seconds ? core_seconds / channels : 0;
    return {result, inputs, on_cpu, [=, *this](Backend& backend, const Output& out) {
              const Operation operation{make_job(material.resident(model, backend, needs)), fields,
                                        core_seconds};
              const SampleJob& job = operation.job;
              const bool is_signed = std::holds_alternative<DrawLight<false>>(job) ||
                                     std::holds_alternative<DrawLight<true>>(job) ||
                                     std::holds_alternative<Diagnose>(job);
              require(!is_signed || out.precision == Precision::float32,
                      "this call's result must be float32");
              backend.evaluate(operation, list, out);
            }};
  }
};

Evaluation reflect(const Material& material, Reflection quantity, const Call& call) {
  require(quantity != Reflection::pdf || call.model.distribution != Distribution::fuzz,
          "fuzz has no sampler");
  const bool is_rgb = quantity == Reflection::brdf &&
                      (!material.parameters().is_monochrome || call.fields.has(Field::lobe_color));
  const bool glints = material.has_glints();
  return call.evaluation(material,
                         {call.fields.has(Field::slope_footprint), quantity == Reflection::pdf},
                         glints ? glint_core_seconds : smooth_core_seconds,
                         [=](const MaterialModel& model) -> SampleJob {
                           if (glints) {
                             return Reflect<true>{model, quantity, is_rgb};
                           }
                           return Reflect<false>{model, quantity, is_rgb};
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
  if (has_glints() && quantity == Reflection::brdf && !parameters_.is_monochrome &&
      arrays.size() == inputs.size() && parameters_.sparkle_tint == 0 &&
      parameters_.direction_deg == 0) {
    return shared_grid(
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
      make_room(name.c_str(), array, item_of(map_kind(*this, name)), inner_axes);
    }
  }
  Call call(*this, inputs, spread);
  call.shape.resize(call.shape.size() - inner_axes);
  call.shape.insert(call.shape.end(), counts.begin(), counts.end());
  return reflect(*this, quantity, call);
}

/// Nothing but D depends on the UV, so the glint lobe's own grid does nearly all the work.
Evaluation Material::shared_grid(const GlintArrays& arrays) const {
  CheckedGrid grid = checked_grid(arrays);
  const GridAxes axes = grid.axes;
  NamedArrays pairs{{"light", arrays.light}, {"view", arrays.view}};
  make_room("light", pairs.at("light"), {3}, arrays.view.shape.size() - 1);
  const Call terms_call(*this, {light(), view()}, pairs);
  grid.shape.push_back(3);
  const auto work = [=, *this, glint = parameters_.glint.value_or(Glint({}))](Backend& backend,
                                                                              const Output& out) {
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
    const std::int64_t block_samples = terms.memory == host_memory ? 1 << 23 : 1 << 27;
    const std::int64_t block =
        std::clamp<std::int64_t>(block_samples / axes.samples_per_uv(), 1, axes.uv.count);
    const Scratch values = backend.scratch(block * axes.samples_per_uv());
    for (std::int64_t first = 0; first < axes.uv.count; first += block) {
      GridAxes part = axes;
      part.uv = axes.uv.part(first, lesser(block, axes.uv.count - first));
      backend.grid(glint.model(), *glint.lut(), Quantity::ndf, part, values.output());
      const ArrayView ndf{.data = values.data.get(),
                          .shape = {part.uv.count * axes.footprints.count, directions},
                          .memory = values.memory};
      const Argument arguments[] = {{"rest", &rest, {3}}, {"gain", &gain, {3}}, {"ndf", &ndf, {}}};
      backend.evaluate(apply, sample_list<WideList>(arguments),
                       out.from(first * axes.samples_per_uv() * 3));
    }
  };
  return {
      grid.shape, {axes.uv, axes.footprints, axes.lights, axes.views}, grid.core_seconds / 3, work};
}

Evaluation Material::sample(const NamedArrays& arrays) const {
  require(model_.distribution != Distribution::fuzz, "fuzz has no sampler");
  // GGX has no V-cavity whose side the third number would pick.
  const auto random = arrays.find("random");
  const bool has_two = model_.distribution == Distribution::ggx && random != arrays.end() &&
                       !random->second.shape.empty() && random->second.shape.back() == 2;
  const int count = has_two ? 2 : 3;
  const bool glints = has_glints();
  return Call(*this, {uv(glints), footprint(glints), view(), {"random", Field::random, {count}}},
              arrays)
      .evaluation(*this, {.row_sums = true}, glints ? 2 * glint_core_seconds : smooth_core_seconds,
                  [=](const MaterialModel& model) -> SampleJob {
                    if (glints) {
                      return DrawLight<true>{model, count};
                    }
                    return DrawLight<false>{model, count};
                  });
}

Evaluation Material::g1(const NamedArrays& arrays) const {
  require(model_.distribution != Distribution::fuzz && model_.masking != Masking::v_cavity,
          "this lobe's masking depends on more than one direction");
  return Call(*this, {view()}, arrays)
      .evaluation(*this, {}, smooth_core_seconds,
                  [](const MaterialModel& model) { return MeasureView{model, 0}; });
}

Evaluation Material::split_albedo(const NamedArrays& arrays, int samples) const {
  require(model_.distribution != Distribution::fuzz, "fuzz has no sampler");
  require(model_.glint.correlation == 0,
          "the albedo of correlated slopes is that of a turned anisotropic lobe; ask for that");
  in_range("samples", samples, 1, 1 << 20);
  return Call(*this, {view()}, arrays)
      .evaluation(*this, {}, 4e-9 * samples,
                  [=](const MaterialModel& model) { return MeasureView{model, samples}; });
}

Evaluation Material::diagnose(const NamedArrays& arrays) const {
  require(has_glints(), "only glints have cells to diagnose");
  return Call(*this, {uv(true), footprint(true)}, arrays)
      .evaluation(*this, {}, glint_core_seconds / 4,
                  [](const MaterialModel& model) { return Diagnose{model.glint}; });
}

}  // namespace glintkit
