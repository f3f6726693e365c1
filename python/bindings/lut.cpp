#include "lobes/glint/glint.h"
#include "lobes/glint/lut/tables.h"
#include "python/bindings/bindings.h"

namespace glintkit::detail::bindings {

void bind_lut(py::module_& module) {
  py::class_<LutHandle>(module, "Lut")
      .def(py::init([](const PackedFloats& values, float alpha) {
        return LutHandle{make_lut({values.shape(), values.shape() + values.ndim()},
                                  {values.data(), static_cast<std::size_t>(values.size())}, alpha)};
      }))
      .def_property_readonly("alpha", [](const LutHandle& self) { return self.lut->alpha(); })
      .def_property_readonly("values",
                             [](const py::object& self) {
                               const LutTable& table = *self.cast<const LutHandle&>().lut;
                               const auto [levels, rows, resolution] = table.shape();
                               const py::array values(py::dtype("float16"),
                                                      {levels, rows, resolution},
                                                      table.halves().data(), self);
                               values.attr("setflags")(py::arg("write") = false);
                               return values;
                             })
      .def("mips", [](const LutHandle& self) {
        const auto [levels, rows, resolution] = self.lut->shape();
        py::list mips;
        for (int mip = 0; mip <= LutTables::of(self.lut).last_mip(); ++mip) {
          mips.append(to_numpy(LutTables::of(self.lut).mip(mip), {levels, rows, resolution >> mip})
                          .view("float16"));
        }
        return mips;
      });
  module.def("make_glint", [](const ParameterValues& values, const LutHandle& lut) -> Lobe {
    return make_glint(values, lut.lut);
  });
  module.def("check_lut_shape", check_lut_shape);
  module.def("bake_lut", [](const std::string& preset, const std::string& device,
                            std::int64_t levels, std::int64_t rows, std::int64_t resolution,
                            double alpha, double lobe_width, double seed) {
    return LutHandle{without_gil([&] {
      return bake_lut(preset, Device::named(device),
                      {levels, rows, resolution, alpha, lobe_width, checked_seed(seed)});
    })};
  });
}

}  // namespace glintkit::detail::bindings
