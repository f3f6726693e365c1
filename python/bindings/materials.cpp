#include "host/fitted_paint.h"
#include "host/maps.h"
#include "host/presets.h"
#include "python/bindings/bindings.h"

namespace glintkit::bindings {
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
  py::enum_<Distribution>(module, "Distribution")
      .value("ggx", Distribution::ggx)
      .value("beckmann", Distribution::beckmann)
      .value("fuzz", Distribution::fuzz);
  py::enum_<Masking>(module, "Masking")
      .value("smith", Masking::smith)
      .value("smith_approximate", Masking::smith_approximate)
      .value("schlick_ggx", Masking::schlick_ggx)
      .value("v_cavity", Masking::v_cavity);
  using P = MaterialParameters;
  py::class_<P>(module, "MaterialParameters")
      .def(py::init<>())
      .def_readwrite("workflow", &P::workflow)
      .def_readwrite("base_color", &P::base_color)
      .def_readwrite("metallic", &P::metallic)
      .def_readwrite("specular", &P::specular)
      .def_readwrite("lobe_color", &P::lobe_color)
      .def_readwrite("is_monochrome", &P::is_monochrome)
      .def_readwrite("distribution", &P::distribution)
      .def_readwrite("alpha_x", &P::alpha_x)
      .def_readwrite("alpha_y", &P::alpha_y)
      .def_readwrite("masking", &P::masking)
      .def_readwrite("glint", &P::glint)
      .def_readwrite("direction_deg", &P::direction_deg)
      .def_readwrite("sparkle_tint", &P::sparkle_tint)
      .def_readwrite("energy_compensation", &P::energy_compensation)
      .def_readwrite("fuzz", &P::fuzz)
      .def_readwrite("fuzz_color", &P::fuzz_color)
      .def_readwrite("fuzz_alpha", &P::fuzz_alpha)
      .def_readwrite("coat", &P::coat)
      .def_readwrite("coat_alpha", &P::coat_alpha)
      .def_readwrite("coat_index", &P::coat_index)
      .def_readwrite("coat_color", &P::coat_color)
      .def_readwrite("coat_shading", &P::coat_shading)
      .def_readwrite("occlusion", &P::occlusion);
}

}  // namespace

void bind_materials(py::module_& module) {
  bind_parameters(module);
  py::class_<Material>(module, "Material")
      .def(py::init<const MaterialParameters&>())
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
        const MapKind& kind = map_kind(self, name);
        const Setting& setting = self.model()[kind.fields[0]];
        return std::tuple(setting.low, setting.high, kind.components);
      });
  module.def("preset_names", preset_names);
  module.def("preset", preset);
  module.def("fitted_paint", [](const GivenEstimates& parameters, const GivenEstimates& colors,
                                const LutHandle& lut, bool is_calibrated) {
    return fitted_paint(estimates_of(parameters), estimates_of(colors), lut.lut, is_calibrated);
  });
}

}  // namespace glintkit::bindings
