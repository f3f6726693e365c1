
#include "host/capture/calibration.h"
#include "python/bindings/bindings.h"

namespace glintkit::detail::bindings {
namespace {

/// Pixels, a dark frame or None, and the exposure.
using RecordingFields = std::tuple<py::array, py::object, double>;

Recording recording_of(const RecordingFields& fields) {
  const auto& [pixels, dark, exposure] = fields;
  return {span_of<float>(pixels), span_of<float>(dark), exposure};
}

ImageShape shape_of(const RecordingFields& fields) {
  const py::array& pixels = std::get<0>(fields);
  return {static_cast<int>(pixels.shape(1)), static_cast<int>(pixels.shape(0)),
          static_cast<int>(pixels.shape(2))};
}

py::array_t<float> develop_arrays(const std::vector<RecordingFields>& brackets, py::handle mask,
                                  std::optional<const Shading*> shading) {
  std::vector<Recording> recordings(brackets.size());
  std::ranges::transform(brackets, recordings.begin(), recording_of);
  const ImageShape shape = shape_of(brackets.at(0));
  const auto used = span_of<std::uint8_t>(mask);
  return to_numpy(
      without_gil([&] { return develop(recordings, shape, used, shading.value_or(nullptr)); }),
      {shape.height, shape.width, shape.channels});
}

}  // namespace

Rig rig_of(py::handle given) {
  Rig rig{};
  const auto get = [&]<class T>(const char* name, T& field) { field = given.attr(name).cast<T>(); };
  get("width", rig.width);
  get("height", rig.height);
  get("fov_deg", rig.fov_deg);
  get("uv_width", rig.uv_width);
  get("camera", rig.camera);
  get("corners", rig.corners);
  get("uv_height", rig.uv_height);
  get("light", rig.light);
  get("curvature", rig.curvature);
  return rig;
}

void bind_capture(py::module_& module) {
  module.def("check_photograph_size", check_photograph_size);
  module.def("measure_rig", [](py::handle given) {
    const Rig rig = rig_of(given);
    const Geometry geometry = geometry_of(rig);
    return std::pair{pixel_size(geometry, Rectangle{0, 0, rig.width, rig.height}.centre()),
                     geometry.light_distance};
  });
  py::class_<Shading>(module, "Shading")
      .def_static("of_flat_field",
                  [](const RecordingFields& flat, py::handle mask) {
                    return Shading::of_flat_field(recording_of(flat), shape_of(flat),
                                                  span_of<std::uint8_t>(mask));
                  })
      .def_static("of_white_tile",
                  [](const RecordingFields& tile, py::handle rig, py::handle mask) {
                    return Shading::of_white_tile(recording_of(tile), shape_of(tile).channels,
                                                  rig_of(rig), span_of<std::uint8_t>(mask));
                  })
      .def_property_readonly("level", &Shading::level);
  module.def("develop", develop_arrays);
}

}  // namespace glintkit::detail::bindings
