#include <glintkit/fit.h>

#include <bit>

#include "backend/support/errors.h"
#include "host/capture/picture.h"
#include "python/bindings/bindings.h"

namespace glintkit::detail::bindings {
namespace {

using py::arg;

/// A Python photograph, whose arrays the caller keeps alive.
Photograph photograph_of(py::handle given) {
  const auto pixels = given.attr("pixels").cast<PackedFloats>();
  const auto get = [&]<class T>(const char* name, T& field) { field = given.attr(name).cast<T>(); };
  Photograph photograph{span_of<float>(given.attr("pixels")), static_cast<int>(pixels.shape(2)),
                        rig_of(given.attr("rig")), span_of<std::uint8_t>(given.attr("mask"))};
  get("exposure", photograph.exposure);
  get("exposure_error", photograph.exposure_error);
  get("camera", photograph.camera);
  get("is_flat_fielded", photograph.is_flat_fielded);
  get("is_display_encoded", photograph.is_display_encoded);
  get("is_demosaiced", photograph.is_demosaiced);
  get("least_contrast", photograph.least_contrast);
  get("uv_size_mm", photograph.mm_per_uv);
  get("lamp_deg", photograph.lamp_deg);
  return photograph;
}

py::object number(double x) { return std::isfinite(x) ? py::object(py::float_(x)) : py::none(); }

py::dict describe(const Estimates& estimates) {
  py::dict all;
  for (const auto& [name, e] : estimates) {
    all[name.c_str()] = py::make_tuple(number(e.value), number(e.low), number(e.high));
  }
  return all;
}

py::dict describe(const Likeness& likeness) {
  return py::dict(arg("tone") = number(likeness.tone), arg("texture") = number(likeness.texture),
                  arg("colour") = number(likeness.colour));
}

py::dict describe(const FittedPhotograph& p) {
  const Geometry& g = p.picture.model->appearance.geometry;
  const auto row = [](const Vec3<float>& v) { return std::array{v.x, v.y, v.z}; };
  const auto position = [](const Position& at) { return std::array{at.x, at.y, at.z, at.w}; };
  py::list quartiles;
  for (const double quartile : p.indices.contrast_quartiles) {
    quartiles.append(number(quartile));
  }
  py::list statistics;
  for (const MatchedStatistic& s : p.statistics) {
    statistics.append(py::dict(
        arg("name") = s.name, arg("angle_deg") = s.angle_deg, arg("measured") = number(s.measured),
        arg("fitted") = number(s.fitted), arg("deviation") = number(s.deviation)));
  }
  return py::dict(
      arg("pixel_size_uv") = p.pixel_size_uv,
      arg("pose") = !p.pose                   ? "given"
                    : *p.pose == Pose::tilted ? "tilted"
                                              : "shifted",
      arg("pixel_to_uv") = std::array{row(g.u), row(g.v), row(g.w)}, arg("eye") = position(g.eye),
      arg("light") = position(g.light), arg("light_distance") = g.light_distance,
      arg("curvature") = std::array{g.curvature.x, g.curvature.y},
      arg("apex") = row(g.curvature.apex), arg("masked_fraction") = p.masked_fraction,
      arg("clipped_fraction") = p.clipped_fraction, arg("clipping_level") = p.clipping_level,
      arg("non_finite_pixels") = p.non_finite_pixels, arg("hot_pixels") = p.hot_pixels,
      arg("blemish_fraction") = static_cast<double>(p.blemish_pixels.size()) /
                                p.picture.model->frame.width / p.picture.model->frame.height,
      arg("indices") = py::dict(arg("sparkles") = p.indices.sparkles,
                                arg("sparkles_per_mm2") = number(p.indices.sparkles_per_mm2),
                                arg("area_fraction") = number(p.indices.area_fraction),
                                arg("contrast_quartiles") = quartiles,
                                arg("graininess") = number(p.indices.graininess),
                                arg("grain_px") = p.indices.grain_px),
      arg("statistics") = statistics);
}

py::dict fit_photographs(const py::sequence& photographs, const LutHandle& lut,
                         const std::string& device, py::handle progress,
                         const std::map<std::string, std::pair<double, double>>& ranges,
                         std::optional<bool> anisotropic, std::optional<double> coat_index,
                         const std::string& model, bool is_calibrated) {
  Capture capture;
  for (const py::handle photograph : photographs) {
    capture.push_back(photograph_of(photograph));
  }
  FitOptions options{lut.lut, Device::named(device), with_gil<const std::string&, double>(progress),
                     {},      anisotropic,           coat_index};
  require(model == "auto" || model == "flakes" || model == "glint", "model is '", model,
          "', but must be auto, flakes or glint");
  if (model != "auto") {
    options.model = model == "flakes" ? GlintModelName::flakes : GlintModelName::glint;
  }
  options.is_calibrated = is_calibrated;
  for (const auto& [name, range] : ranges) {
    options.ranges[name] = {range.first, range.second};
  }
  const FitResult result = without_gil([&] { return fit(capture, options); });
  py::list described;
  py::list blemishes;
  for (const FittedPhotograph& photograph : result.photographs) {
    described.append(describe(photograph));
    blemishes.append(
        to_numpy(std::vector(photograph.blemish_pixels), {std::ssize(photograph.blemish_pixels)}));
  }
  py::dict models;
  for (const auto& [name, own] : result.models) {
    models[name_of(name)] =
        py::dict(arg("parameters") = describe(own.parameters), arg("colors") = describe(own.colors),
                 arg("likeness") = describe(own.likeness), arg("misfit") = number(own.misfit),
                 arg("pictures") = own.pictures);
  }
  return py::dict(
      arg("status") = name_of(result.status), arg("message") = result.message,
      arg("parameters") = describe(result.parameters), arg("colors") = describe(result.colors),
      arg("undetermined") = result.undetermined, arg("warnings") = result.warnings,
      arg("misfit") = number(result.misfit), arg("lobe_reach_deg") = number(result.lobe_reach_deg),
      arg("photographs") = described, arg("model") = name_of(result.model), arg("models") = models,
      arg("likeness") = describe(result.likeness), arg("blemishes") = blemishes,
      arg("device") = result.device);
}

py::array_t<float> render_array(const Picture& picture, const LutHandle& lut,
                                const std::string& device) {
  return to_numpy(without_gil([&] { return render(picture, lut.lut, Device::named(device)); }),
                  {picture.model->frame.height, picture.model->frame.width, 3});
}

}  // namespace

void bind_fit(py::module_& module) {
  using Bytes = std::array<std::uint8_t, sizeof(PictureModel)>;
  py::class_<Picture>(module, "Picture")
      .def("render", render_array)
      .def(py::pickle([](const Picture& self) { return std::bit_cast<Bytes>(*self.model); },
                      [](const Bytes& bytes) {
                        return Picture{
                            std::make_shared<PictureModel>(std::bit_cast<PictureModel>(bytes))};
                      }));
  module.def("fit", fit_photographs);
  module.def(
      "flash_picture", [](int width, int height, double fov_deg, double alpha, double log_density,
                          double blur, int seed, std::optional<double> density) {
        return flash_picture({width, height, fov_deg, alpha, log_density, blur, seed, density});
      });
}

}  // namespace glintkit::detail::bindings
