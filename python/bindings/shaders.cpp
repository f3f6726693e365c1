// What the library works out for an exported shader, and the charts of flakes without UVs.
#include "host/materials/albedo_tables.h"
#include "host/materials/material.h"
#include "host/render/lamps.h"
#include "host/render/texture.h"
#include "lobes/flakes/charts.h"
#include "lobes/flakes/make_population.h"
#include "python/bindings/bindings.h"

namespace glintkit::detail::bindings {
namespace {

using py::arg;

py::tuple tuple_of(const Vec3<float>& w) { return py::make_tuple(w.x, w.y, w.z); }

py::dict flake_population(double size_spread, int shape, std::uint32_t seed) {
  const auto [sizes, outline, mixed] =
      make_population(size_spread, static_cast<FlakeShape>(shape), seed);
  return py::dict(arg("size_exponent") = sizes.xi, arg("size_gain") = sizes.gain,
                  arg("size_mean_square") = sizes.mean_square, arg("size_largest") = sizes.largest,
                  arg("has_corners") = outline.has_corners,
                  arg("irregularity") = outline.irregularity, arg("outline_reach") = outline.reach,
                  arg("seed") = mixed);
}

/// For each unit view in the lobe's own axes, the Albedo that energy compensation reads.
std::vector<std::array<float, 2>> compensation_albedo(
    const Material& material, const std::vector<std::array<float, 3>>& views) {
  AlbedoTable table = material->model.albedo;
  table.entries =
      albedo_table(material->lobe, material->model.masking, table.is_anisotropic).data();
  std::vector<std::array<float, 2>> albedos;
  for (const auto& [x, y, z] : views) {
    const Albedo<float> albedo = table.at(material->lobe->alpha, Vec3<float>{x, y, z});
    albedos.push_back({albedo.whole, albedo.grazing});
  }
  return albedos;
}

py::tuple environment_lamps(const PackedFloats& map, int count) {
  const std::span values(map.data(), static_cast<std::size_t>(map.size()));
  const Environment checked({map.shape(), map.shape() + map.ndim()}, values);
  const LampsAndAmbient found = lamps_and_ambient(values, static_cast<int>(map.shape(1)),
                                                  static_cast<int>(map.shape(0)), count);
  py::list lamps, ambient;
  for (const RoundLamp& lamp : found.lamps) {
    lamps.append(py::dict(arg("direction") = tuple_of(lamp.direction),
                          arg("radius_deg") = lamp.radius_deg,
                          arg("irradiance") = tuple_of(lamp.irradiance)));
  }
  for (const Vec3<float>& coefficient : found.ambient) {
    ambient.append(tuple_of(coefficient));
  }
  return py::make_tuple(lamps, ambient);
}

/// A sample is six vectors: a position, its two derivatives, a normal, a light and a view. Each of
/// its charts gives a share, the factors on density and diameter, a UV, a footprint, a light and a
/// view.
py::array_t<float> flake_charts(const PackedFloats& samples) {
  require(samples.ndim() == 3 && samples.shape(1) == 6 && samples.shape(2) == 3,
          "samples must be shaped (count, 6, 3)");
  const auto given = samples.unchecked<3>();
  std::vector<float> rows;
  for (py::ssize_t n = 0; n < given.shape(0); ++n) {
    const auto at = [&](int i) {
      return Vec3<float>{given(n, i, 0), given(n, i, 1), given(n, i, 2)};
    };
    for (const Chart& chart : charts_about(normalize(at(3)))) {
      const Vec2<float> uv = chart.project(at(0)), dx = chart.project(at(1)),
                        dy = chart.project(at(2));
      const Vec3<float> l = chart.shading.inside(at(4)), v = chart.shading.inside(at(5));
      rows.insert(rows.end(), {chart.share, chart.density(), chart.diameter(), uv.x, uv.y, dx.x,
                               dx.y, dy.x, dy.y, l.x, l.y, l.z, v.x, v.y, v.z});
    }
  }
  return to_numpy(std::move(rows), {given.shape(0), 3, 15});
}

}  // namespace

void bind_shaders(py::module_& module) {
  module.def("masking_of", [](const Material& material) { return material->model.masking; });
  module.def("flake_population", flake_population);
  module.def("compensation_albedo", compensation_albedo);
  module.def("environment_lamps", environment_lamps);
  module.def("flake_charts", flake_charts);
}

}  // namespace glintkit::detail::bindings
