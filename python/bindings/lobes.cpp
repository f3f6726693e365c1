#include <glintkit/smooth_lobe.h>

#include "host/materials/lobe_definition.h"
#include "python/bindings/bindings.h"

namespace glintkit::detail::bindings {
namespace {

using FourArrays = std::array<py::handle, 4>;
using TwoArrays = std::array<py::handle, 2>;

Quantity quantity_named(const std::string& name) {
  require(name == "ndf" || name == "brdf", "quantity is '", name, "', but must be ndf or brdf");
  return name == "ndf" ? Quantity::ndf : Quantity::brdf;
}

Device device_on(const std::string& name, std::uintptr_t stream) {
  Device device = Device::named(name);
  device.stream = stream;
  return device;
}

GlintArrays glint_arrays(const FourArrays& arrays) {
  return {view_of(arrays[0]), view_of(arrays[1]), view_of(arrays[2]), view_of(arrays[3])};
}

py::tuple summarize(const Lobe& lobe, const std::string& quantity, const FourArrays& given,
                    const std::vector<float>& edges, const std::string& device,
                    std::uintptr_t stream, py::handle progress) {
  const GlintArrays arrays = glint_arrays(given);
  const Shape grid = lobe.grid(quantity_named(quantity), arrays).shape();
  GridSummary summary = without_gil([&] {
    return lobe.summarize(quantity_named(quantity), arrays, edges, device_on(device, stream),
                          with_gil<double>(progress));
  });
  const Shape shape(grid.end() - 3, grid.end());
  Shape histogram_shape = shape;
  histogram_shape.push_back(std::ssize(summary.histogram) / std::ssize(summary.mean));
  return py::make_tuple(to_numpy(std::move(summary.mean), shape),
                        to_numpy(std::move(summary.variance), shape),
                        to_numpy(std::move(summary.histogram), histogram_shape));
}

}  // namespace

void bind_lobes(py::module_& module) {
  py::class_<Evaluation>(module, "Evaluation")
      .def_property_readonly("shape", &Evaluation::shape)
      .def("write", [](const Evaluation& self, py::handle out, const std::string& device,
                       std::uintptr_t stream) {
        const Output output = output_of(out, self.shape());
        without_gil([&] { self.write(output, device_on(device, stream)); });
      });

  py::class_<Lobe>(module, "Lobe")
      .def(py::init([](const std::string& kind, const ParameterValues& values) {
        return lobe_kind(kind).make(values);
      }))
      .def_property_readonly("kind", [](const Lobe& self) { return self->kind.name; })
      .def_property_readonly("values", [](const Lobe& self) { return self->values; })
      .def("samples",
           [](const Lobe& self, const std::string& quantity, const FourArrays& arrays) {
             return self.list(quantity_named(quantity), glint_arrays(arrays));
           })
      .def("grid",
           [](const Lobe& self, const std::string& quantity, const FourArrays& arrays) {
             return self.grid(quantity_named(quantity), glint_arrays(arrays));
           })
      .def("summarize", summarize);

  py::class_<SmoothLobe>(module, "SmoothLobe")
      .def(py::init([](bool is_ggx, double alpha_x, double alpha_y, std::vector<double> f0) {
        return SmoothLobe(is_ggx ? Distribution::ggx : Distribution::beckmann, alpha_x, alpha_y,
                          std::move(f0));
      }))
      .def("samples",
           [](const SmoothLobe& self, const std::string& quantity, const TwoArrays& arrays) {
             return self.list(quantity_named(quantity), view_of(arrays[0]), view_of(arrays[1]));
           })
      .def("grid",
           [](const SmoothLobe& self, const std::string& quantity, const TwoArrays& arrays) {
             return self.grid(quantity_named(quantity), view_of(arrays[0]), view_of(arrays[1]));
           });
}

}  // namespace glintkit::detail::bindings
