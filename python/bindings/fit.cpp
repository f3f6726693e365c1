#include "host/fit.h"

#include <bit>

#include "python/bindings/bindings.h"

namespace glintkit::bindings {
namespace {

using PhotographFields = std::tuple<PackedFloats, Geometry, double>;

using FittedBytes = std::array<std::uint8_t, sizeof(FittedPhotograph)>;

FitResult fit_arrays(const std::vector<PhotographFields>& photographs, const LutHandle& lut,
                     const std::string& device, py::handle progress) {
  Capture capture;
  for (const auto& [pixels, geometry, least_contrast] : photographs) {
    capture.push_back({{pixels.data(), static_cast<std::size_t>(pixels.size())},
                       static_cast<int>(pixels.shape(1)),
                       static_cast<int>(pixels.shape(0)),
                       static_cast<int>(pixels.shape(2)),
                       geometry,
                       least_contrast});
  }
  return without_gil([&] {
    return fit(capture,
               {lut.lut, Device::named(device), with_gil<const std::string&, double>(progress)});
  });
}

py::array_t<float> render_array(const Picture& picture, const LutHandle& lut,
                                const std::string& device) {
  return to_numpy(without_gil([&] { return render(picture, lut.lut, Device::named(device)); }),
                  {picture.frame.height, picture.frame.width, 3});
}

py::dict describe(const Geometry& g) {
  const auto row = [](const Vec3<float>& v) { return std::array{v.x, v.y, v.z}; };
  const auto position = [](const Position& p) { return std::array{p.x, p.y, p.z, p.w}; };
  return py::dict(py::arg("pixel_to_uv") = std::array{row(g.u), row(g.v), row(g.w)},
                  py::arg("eye") = position(g.eye), py::arg("light") = position(g.light),
                  py::arg("light_distance") = g.light_distance);
}

}  // namespace

void bind_fit(py::module_& module) {
  py::class_<Geometry>(module, "Geometry").def("describe", describe);
  module.def("flash_geometry", flash_geometry);
  module.def("check_photograph_size", check_photograph_size);

  py::class_<Picture>(module, "Picture")
      .def_property_readonly("geometry", [](const Picture& self) { return self.frame.geometry; })
      .def_property_readonly("colors",
                             [](const Picture& self) {
                               return py::dict(py::arg("flakes") = self.colors.flakes,
                                               py::arg("base") = self.colors.base,
                                               py::arg("coat") = self.colors.coat);
                             })
      .def("render", render_array);

  py::class_<FittedPhotograph>(module, "FittedPhotograph")
      .def_readonly("picture", &FittedPhotograph::picture)
      .def_readonly("pixel_size_uv", &FittedPhotograph::pixel_size_uv)
      .def_readonly("clipped_fraction", &FittedPhotograph::clipped_fraction)
      .def_readonly("non_finite_pixels", &FittedPhotograph::non_finite_pixels)
      .def_readonly("hot_pixels", &FittedPhotograph::hot_pixels)
      .def(py::pickle(
          [](const FittedPhotograph& self) { return std::bit_cast<FittedBytes>(self); },
          [](const FittedBytes& bytes) { return std::bit_cast<FittedPhotograph>(bytes); }));

  py::class_<Estimate>(module, "Estimate")
      .def_readonly("value", &Estimate::value)
      .def_readonly("low", &Estimate::low)
      .def_readonly("high", &Estimate::high);

  py::class_<FitResult>(module, "FitResult")
      .def_property_readonly("status", [](const FitResult& self) { return name_of(self.status); })
      .def_readonly("message", &FitResult::message)
      .def_readonly("parameters", &FitResult::parameters)
      .def_readonly("misfit", &FitResult::misfit)
      .def_readonly("photographs", &FitResult::photographs)
      .def_readonly("device", &FitResult::device);
  module.def("fit", fit_arrays);

  module.def("flash_picture", [](int width, int height, double fov_deg, double alpha,
                                 double log_density, double blur, int seed) {
    return flash_picture({width, height, fov_deg, alpha, log_density, blur, seed});
  });
}

}  // namespace glintkit::bindings
