// A material's named arrays as one list, and a job over it as an Evaluation.
#pragma once

#include "host/materials/maps.h"

namespace glintkit::detail {

/// About what a material without its D costs one core, for a sample.
inline constexpr double layers_core_seconds = 1e-8;

inline double core_seconds_of(const Material& material) {
  return layers_core_seconds + material->lobe->kind.core_seconds;
}

/// The random numbers that the lobe's sampler needs. Throws if it has none.
inline int checked_random_count(const Material& material) {
  const LobeKind& kind = material->lobe->kind;
  require(kind.random_count > 0, kind.name, " has no sampler");
  return kind.random_count;
}

struct Input {
  const char* name;
  Field field;
  Shape item;
  bool is_required = true;
};

namespace input {
inline Input light() { return {"light", Field::light, {3}}; }
inline Input view() { return {"view", Field::view, {3}}; }
inline Input uv(bool is_required) { return {"uv", Field::uv, {2}, is_required}; }
inline Input footprint(bool is_required) {
  return {"footprint", Field::footprint, {2, 2}, is_required};
}
}  // namespace input

/// A call's arrays as one list.
struct Call : MappedModel {
  WideList list;
  FieldOperands fields;
  Shape shape;

  Call(const Material& material, const std::vector<Input>& inputs, const NamedArrays& arrays)
      : MappedModel(material) {
    std::vector<Argument> arguments;
    for (const Input& input : inputs) {
      const auto found = arrays.find(input.name);
      require(found != arrays.end() || !input.is_required, "this call needs ", input.name);
      if (found != arrays.end()) {
        fields.set(input.field, static_cast<int>(arguments.size()));
        arguments.push_back({input.name, &found->second, input.item});
      }
    }
    for (const auto& [name, array] : arrays) {
      if (std::ranges::find(inputs, name, &Input::name) == inputs.end()) {
        const MapKind kind = map_kind(material, name);
        add(kind);
        for (const Field field : kind.fields) {
          fields.set(field, static_cast<int>(arguments.size()));
        }
        arguments.push_back({name.c_str(), &array, kind.item()});
      }
    }
    list = sample_list<WideList>(arguments);
    shape = broadcast_shape(arguments);
  }

  /// `core_seconds` is for one sample, with all its channels.
  Evaluation evaluation(int channels, double core_seconds, Plan::Work work) const {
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
    const double on_cpu = core_seconds > layers_core_seconds ? core_seconds / channels : 0;
    return Plan{result, inputs, on_cpu, std::move(work)};
  }
};

}  // namespace glintkit::detail
