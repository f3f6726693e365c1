#include "host/render/texture.h"
#include "python/bindings/bindings.h"

namespace glintkit::detail::bindings {
namespace {

template <class Image>
Image image_of(const PackedFloats& values) {
  return {{values.shape(), values.shape() + values.ndim()},
          {values.data(), static_cast<std::size_t>(values.size())}};
}

}  // namespace

void bind_scene(py::module_& module) {
  py::class_<Texture>(module, "Texture").def(py::init(&image_of<Texture>));
  py::class_<Environment>(module, "Environment").def(py::init(&image_of<Environment>));
  py::class_<Light>(module, "Light")
      .def(py::init([](bool is_distant, const std::optional<Rgb>& position, const Rgb& irradiance,
                       double radius_deg) {
        return Light{is_distant ? Light::Kind::distant
                     : position ? Light::Kind::point
                                : Light::Kind::flash,
                     position.value_or(Rgb{}), irradiance, radius_deg};
      }));
  module.def("check_image_size", check_image_size);
  // `given` is glintkit.scene.scene.Scene.settings.
  module.def(
      "render", [](const Material& material, const py::dict& given,
                   std::map<std::string, Texture> maps, double uv_width, double light_turn_deg) {
        const auto number = [&](const char* name) { return given[name].cast<double>(); };
        const auto count = [&](const char* name) { return given[name].cast<std::int64_t>(); };
        return render(material,
                      {given["is_plane"].cast<bool>() ? Solid::plane : Solid::sphere,
                       count("width"), count("height"), number("fov_deg"), number("tilt_deg"),
                       uv_width, given["lights"].cast<std::vector<Light>>(), light_turn_deg,
                       given["environment"].cast<std::optional<Environment>>(),
                       number("environment_turn_deg"), number("environment_intensity"),
                       count("samples"), given["background"].cast<std::optional<Rgb>>(),
                       count("supersample"), given["slope_filter"].cast<bool>(), std::move(maps)});
      });
}

}  // namespace glintkit::detail::bindings
