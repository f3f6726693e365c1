// A material's named arrays as one list, and a job over it as an Evaluation.
#pragma once

#include <algorithm>

#include "backend/errors.h"
#include "host/maps.h"

namespace glintkit::calls {

inline constexpr double smooth_core_seconds = 1e-8;
inline constexpr double glint_core_seconds = 7e-8;

struct Input {
  const char* name;
  Field field;
  Shape item;
  bool is_required = true;
};

inline Input light() { return {"light", Field::light, {3}}; }
inline Input view() { return {"view", Field::view, {3}}; }
inline Input uv(bool is_required) { return {"uv", Field::uv, {2}, is_required}; }
inline Input footprint(bool is_required) {
  return {"footprint", Field::footprint, {2, 2}, is_required};
}

inline Shape item_of(const MapKind& kind) {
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

  /// `core_seconds` is for one sample, with all its channels.
  Evaluation evaluation(int channels, double core_seconds, Evaluation::Work work) const {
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
    return {result, inputs, on_cpu, std::move(work)};
  }
};

}  // namespace glintkit::calls
