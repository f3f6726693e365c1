#include <glintkit/fit.h>
#include <glintkit/presets.h>

#include "host/materials/maps.h"
#include "python/bindings/bindings.h"

namespace glintkit::detail::bindings {
namespace {

using GivenArrays = std::map<std::string, py::handle>;
using GivenEstimates = std::map<std::string, std::array<std::optional<double>, 3>>;

NamedArrays named_arrays(const GivenArrays& given) {
  NamedArrays arrays;
  for (const auto& [name, array] : given) {
    arrays.emplace(name, view_of(array));
  }
  return arrays;
}

Estimates estimates_of(const GivenEstimates& given) {
  Estimates estimates;
  for (const auto& [name, numbers] : given) {
    estimates[name] = {numbers[0].value_or(NAN), numbers[1].value_or(NAN),
                       numbers[2].value_or(NAN)};
  }
  return estimates;
}

Reflection reflection_named(const std::string& name) {
  require(name == "ndf" || name == "brdf" || name == "pdf", "quantity is '", name,
          "', but must be ndf, brdf or pdf");
  return name == "ndf" ? Reflection::ndf : name == "brdf" ? Reflection::brdf : Reflection::pdf;
}

void bind_parameters(py::module_& module) {
  py::enum_<Workflow>(module, "Workflow")
      .value("default_lit", Workflow::default_lit)
      .value("cook_torrance", Workflow::cook_torrance)
      .value("paint", Workflow::paint)
      .value("lobe", Workflow::lobe);
  py::enum_<Masking>(module, "Masking")
      .value("smith", Masking::smith)
      .value("smith_approximate", Masking::smith_approximate)
      .value("schlick_ggx", Masking::schlick_ggx)
      .value("v_cavity", Masking::v_cavity);
  py::class_<TableEntry>(module, "Parameter")
      .def_readonly("name", &TableEntry::name)
      .def_readonly("low", &TableEntry::low)
      .def_readonly("high", &TableEntry::high)
      .def_readonly("meaning", &TableEntry::meaning)
      .def_readonly("choices", &TableEntry::choices)
      .def_readonly("usual", &TableEntry::usual)
      .def_property_readonly(
          "form",
          [](const TableEntry& self) {
            return std::array{"number", "color",          "pair",    "flag",
                              "whole",  "optional_color", "map_only"}[static_cast<int>(self.form)];
          })
      .def_property_readonly("is_width",
                             [](const TableEntry& self) { return self.has(trait::width); });
  module.def("lobe_parameters", [](const std::string& kind) { return lobe_kind(kind).parameters; });
  module.def("material_parameters", [](Workflow workflow) {
    ParameterTable table = material_table();
    std::erase_if(
        table, [&](const TableEntry& entry) { return (entry.takers & taker_of(workflow)) == 0; });
    return table;
  });
}

}  // namespace

void bind_materials(py::module_& module) {
  bind_parameters(module);
  py::class_<Material>(module, "Material")
      .def(py::init([](Workflow workflow, const ParameterValues& values, const Lobe& lobe,
                       std::optional<Masking> masking, bool is_monochrome) {
        MaterialParameters given = struct_of(values, material_rows);
        given.workflow = workflow;
        given.glint = lobe;
        given.masking = masking;
        given.is_monochrome = is_monochrome;
        return Material(given);
      }))
      .def_property_readonly("workflow", [](const Material& self) { return self->given.workflow; })
      .def_property_readonly(
          "values", [](const Material& self) { return values_of(self->given, material_rows); })
      .def_property_readonly("lobe", [](const Material& self) { return self->lobe; })
      .def_property_readonly("has_glints", &Material::has_glints)
      .def("samples",
           [](const Material& self, const std::string& call, const GivenArrays& given) {
             const NamedArrays arrays = named_arrays(given);
             return call == "sample"         ? self.sample(arrays)
                    : call == "g1"           ? self.g1(arrays)
                    : call == "split_albedo" ? self.split_albedo(arrays)
                    : call == "diagnose"     ? self.diagnose(arrays)
                                             : self.list(reflection_named(call), arrays);
           })
      .def("grid",
           [](const Material& self, const std::string& quantity, const GivenArrays& given) {
             return self.grid(reflection_named(quantity), named_arrays(given));
           })
      .def("map_limits", [](const Material& self, const std::string& name) {
        const MapKind kind = map_kind(self, name);
        return std::tuple(kind.parameter->low, kind.parameter->high, element_count(kind.item()));
      });
  module.def("preset_names", preset_names);
  module.def("preset", [](const std::string& name) { return Material(preset(name)); });
  module.def("fitted_paint", [](const GivenEstimates& parameters, const GivenEstimates& colors,
                                const LutHandle& lut, bool is_calibrated) {
    return Material(
        fitted_paint(estimates_of(parameters), estimates_of(colors), lut.lut, is_calibrated));
  });
}

}  // namespace glintkit::detail::bindings
