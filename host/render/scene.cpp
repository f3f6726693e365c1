#include "host/materials/maps.h"
#include "host/render/texture.h"

namespace glintkit {

using namespace detail;

namespace {

constexpr double degree = std::numbers::pi / 180;
constexpr double brightest = 1e12;

Vec3<float> checked_vector(const char* name, const Rgb& values, double low, double high) {
  const auto at = [&](int c) { return float_in_range(name, values[c], low, high); };
  return {at(0), at(1), at(2)};
}

Studio studio_of(const Scene& scene) {
  check_image_size(scene.width, scene.height);
  const auto width = static_cast<double>(scene.width);
  const auto height = static_cast<double>(scene.height);
  const double pixel =
      2 * std::tan(in_range("fov_deg", scene.fov_deg, 0.1, 150) * degree / 2) / width;
  const double tilt = in_range("tilt_deg", scene.tilt_deg, -89, 89) * degree;
  require(scene.solid == Solid::plane || tilt == 0,
          "tilt_deg is for a plane, but this is a sphere");
  const double rim = 0.46 * min(width, height) * pixel;  // the tangent of the sphere's half angle
  const bool is_sphere = scene.solid == Solid::sphere;
  const double distance = is_sphere ? std::hypot(1, 1 / rim) : 2 / (width * pixel);
  const double seen_width = (distance - (is_sphere ? 1 : 0)) * pixel * width;
  const auto single = [](double value) { return static_cast<float>(value); };
  return {scene.solid,
          {single(width / 2), single(height / 2)},
          single(pixel),
          single(distance),
          {single(std::cos(tilt)), single(std::sin(tilt))},
          single(in_range("uv_width", scene.uv_width, 1e-6, 1e6) / seen_width)};
}

Lamp lamp_of(const Light& light, const Studio& studio, float turns) {
  Vec3<float> place = light.kind == Light::Kind::flash
                          ? Vec3<float>{0, 0, studio.distance}
                          : checked_vector("a light's position", light.position, -1e6, 1e6);
  require(dot(place, place) > 1e-12F, "a light's direction or position is (0, 0, 0)");
  const bool is_distant = light.kind == Light::Kind::distant;
  place = is_distant ? normalize(place) : place;
  // Below this radius a float cannot tell a direction within the lamp from one beside it.
  const double radius = in_range("a light's radius_deg", light.radius_deg, 0, 80);
  const auto sine = static_cast<float>(radius < 0.01 ? 0 : std::sin(radius * degree));
  const Vec2<float> angle = on_unit_circle(turns);
  const Vec2<float> level = turned(Vec2<float>{place.x, place.z}, angle.x, angle.y);
  return {
      {level.x, place.y, level.y, is_distant ? 0.0F : 1.0F},
      checked_vector("a light's irradiance", light.irradiance, 0, brightest) * dot(place, place),
      sine * sqrt(dot(place, place))};
}

std::int64_t extended_lights(const Scene& scene) {
  return std::ranges::count_if(scene.lights,
                               [](const Light& light) { return light.radius_deg > 0; }) +
         (scene.environment ? 1 : 0);
}

SceneModel model_of(const Scene& scene) {
  SceneModel model{studio_of(scene)};
  in_range("the number of lights", static_cast<double>(scene.lights.size()), 0,
           SceneModel::most_lamps);
  const float turns = float_in_range("light_turn_deg", scene.light_turn_deg, -3600, 3600) / 360;
  for (const Light& light : scene.lights) {
    model.lamps[model.lamp_count++] = lamp_of(light, model.studio, turns);
  }
  model.environment.turns =
      turns + float_in_range("environment_turn_deg", scene.environment_turn_deg, -3600, 3600) / 360;
  model.environment.intensity =
      float_in_range("environment_intensity", scene.environment_intensity, 0, brightest);
  model.samples =
      static_cast<int>(in_range("samples", static_cast<double>(scene.samples), 1, 65536));
  model.shows_environment = scene.environment && !scene.background;
  model.background = checked_vector("background", scene.background.value_or(Rgb{}), 0, brightest);
  model.supersample =
      static_cast<int>(in_range("supersample", static_cast<double>(scene.supersample), 1, 64));
  model.filters_slopes = scene.slope_filter;
  return model;
}

MaterialModel with_maps(const Material& material, const Scene& scene) {
  MappedModel mapped(material);
  for (const auto& [name, texture] : scene.maps) {
    const MapKind kind = map_kind(material, name);
    mapped.add(kind);
    const std::int64_t channels = texture.data->layout.channels;
    require(channels == element_count(kind.item()), "the map of ", name, " has ", channels,
            " channels, but needs ", element_count(kind.item()));
    for (const float value : {texture.data->least, texture.data->greatest}) {
      in_range(text("a value in the map of ", name).c_str(), value, kind.parameter->low,
               kind.parameter->high);
    }
  }
  return mapped.model;
}

}  // namespace

Evaluation render(const Material& material, const Scene& scene) {
  const SceneModel checked_scene = model_of(scene);
  const MaterialModel mapped = with_maps(material, scene);
  const auto shadings =
      static_cast<double>(square(scene.supersample) * (1 + std::ssize(scene.lights) +
                                                       4 * scene.samples * extended_lights(scene)));
  const double core_seconds = shadings * (material.has_glints() ? 3e-8 : 1e-8);
  const auto work = [=](Backend& backend, const OutputView& out) {
    SceneModel model = checked_scene;
    if (scene.environment) {
      model.environment = scene.environment->data->view(backend, model.environment.turns,
                                                        model.environment.intensity);
    }
    for (const auto& [name, texture] : scene.maps) {
      for (const Field field : map_kind(material, name).fields) {
        model.maps[static_cast<int>(field)] = texture.data->view(backend);
      }
    }
    const bool has_extended_light = extended_lights(scene) > 0;
    const MaterialModel resident = material->resident(mapped, backend);
    Operation operation{has_extended_light ? SampleJob(RenderPixel<true>{resident, model})
                                           : SampleJob(RenderPixel<false>{resident, model}),
                        {},
                        core_seconds};
    operation.fields.set(Field::pixel_x, 0);
    operation.fields.set(Field::pixel_y, 1);
    std::vector<float> counting(std::max(scene.width, scene.height));
    std::iota(counting.begin(), counting.end(), 0.0F);
    const ArrayView x{counting.data(), {scene.width}};
    const ArrayView y{counting.data(), {scene.height, 1}};
    const Argument arguments[] = {{"x", &x, {}}, {"y", &y, {}}};
    material->lobe->kernels(backend, {scene.slope_filter, has_extended_light})
        ->operate(operation, sample_list<WideList>(arguments), out);
  };
  return Plan{{scene.height, scene.width, 3}, {}, core_seconds / 3, work};
}

}  // namespace glintkit
