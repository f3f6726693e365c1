// An image, as a job over the list of its pixels.
#pragma once

#include "backend/jobs/material_jobs.h"
#include "model/math/random.h"
#include "model/photograph/geometry.h"
#include "model/render/shading_point.h"

namespace glintkit::detail {

struct Lamp {
  Position position;
  Vec3<float> intensity;  // for a distant one, its irradiance
  float radius;           // for a distant one, the sine of its angular radius
};

struct SceneModel {
  static constexpr int most_lamps = 16;

  Studio studio;
  Lamp lamps[most_lamps];
  int lamp_count;
  EnvironmentView environment;  // its map is empty if there is none
  int samples;                  // of each extended light
  bool shows_environment;
  Vec3<float> background;
  int supersample;
  bool filters_slopes;
  TextureView maps[parameter_count];
};

/// A Source of a material's parameters. An image's top row lies at v = 1.
template <class Real>
struct MapsAt {
  const TextureView* maps;
  Vec2<Real> uv;

  GLINTKIT_INLINE bool has(Field field) const {
    return maps[static_cast<int>(field)].texels != nullptr;
  }
  GLINTKIT_INLINE void read(Field field, Real* values, int count) const {
    maps[static_cast<int>(field)].read(Vec2<Real>{uv.x, -uv.y}, values, count);
  }
};

/// Point lamps alone have a job of their own, which needs fewer registers.
template <bool HasExtendedLight>
struct RenderPixel {
  MaterialModel material;
  SceneModel scene;

  GLINTKIT_INLINE static int channels() { return 3; }

  /// Subsamples keep the whole pixel's footprint, since a smaller one shows other glints.
  template <class Normals, class Source, class Real>
  GLINTKIT_INLINE void evaluate(const Normals& normals, const Source& source, Real* values) const {
    const Real x = read_number<Real>(source, Field::pixel_x);
    const Real y = read_number<Real>(source, Field::pixel_y);
    const float side = 1 / static_cast<float>(scene.supersample);
    Bits<Real> key = to_bits(x) + (to_bits(y) << 16U);
    Vec3<Real> sum = grey<Real>(0.0F);
    for (int n = 0; n < square(scene.supersample); ++n) {
      const auto offset = [&](int step) { return (static_cast<float>(step) + 0.5F) * side; };
      const Vec3<Real> ray =
          scene.studio.ray(x + offset(n % scene.supersample), y + offset(n / scene.supersample));
      const Hit<Real> hit = scene.studio.trace(ray, side);
      key = random_word(key, 1U);
      if (any(hit.coverage < 1.0F)) {
        sum = sum + backdrop(ray) * (1.0F - hit.coverage);
      }
      if (any(hit.coverage > 0.0F)) {
        sum = sum + select(hit.coverage > 0.0F, shade(normals, hit, key) * hit.coverage,
                           grey<Real>(0.0F));
      }
    }
    put(sum * Real(square(side)), values);
  }

 private:
  template <class Real>
  GLINTKIT_INLINE Vec3<Real> backdrop(const Vec3<Real>& ray) const {
    return scene.shows_environment
               ? scene.environment.radiance(scene.environment.place_of(normalize(ray)))
               : in_lanes<Real>(scene.background);
  }

  template <class Real>
  GLINTKIT_INLINE static Vec3<Real> to_lamp(const Lamp& lamp, const Vec3<Real>& point) {
    const Position& p = lamp.position;
    return in_lanes<Real>({p.x, p.y, p.z}) - point * Real(p.w);
  }

  template <class Real>
  GLINTKIT_INLINE static Vec3<Real> irradiance(const Lamp& lamp, const Vec3<Real>& to_lamp) {
    return in_lanes<Real>(lamp.intensity) * (1.0F / max(dot(to_lamp, to_lamp), 1e-12F));
  }

  template <class Normals, class Real>
  GLINTKIT_INLINE Vec3<Real> shade(const Normals& normals, const Hit<Real>& hit,
                                   Bits<Real> key) const {
    const Surface<Normals, Real> surface(normals, material, MapsAt<Real>{scene.maps, hit.uv});
    const ShadingPoint shaded(surface, hit, scene.studio.to_eye(hit.point));
    Vec3<Real> sum = grey<Real>(0.0F);
    for (int n = 0; n < scene.lamp_count; ++n) {
      if (const Lamp& lamp = scene.lamps[n]; lamp.radius == 0) {
        const Vec3<Real> light = to_lamp(lamp, hit.point);
        const Directions<Real> d = shaded.towards(light);
        const bool is_filtered = Normals::has_glints && scene.filters_slopes;
        const Footprint<Real> spread =
            is_filtered ? slope_footprint(normals, hit, lamp, d) : Footprint<Real>{};
        sum = sum + shaded.under_lamp(d, is_filtered ? &spread : nullptr) * irradiance(lamp, light);
      }
    }
    // One loop takes the round lamps and then the environment, so that its code is there only once.
    for (int n = 0; HasExtendedLight && n <= scene.lamp_count; ++n) {
      ExtendedLight<Real> source(scene.environment);
      Vec3<Real> scale = grey<Real>(1.0F);
      if (n < scene.lamp_count ? scene.lamps[n].radius == 0
                               : scene.environment.map.texels == nullptr) {
        continue;
      }
      if (n < scene.lamp_count) {
        const Vec3<Real> light = to_lamp(scene.lamps[n], hit.point);
        source.become_lamp(
            normalize(light),
            min(scene.lamps[n].radius * inverse_sqrt(dot(light, light) + 1e-12F), 1.0F));
        scale = irradiance(scene.lamps[n], light);
      }
      const auto shift = [&](std::uint32_t axis) {
        return signed_fraction<Real>(random_word(key, axis));
      };
      sum = sum + shaded.under(source, scene.samples, {shift(0), shift(1), shift(2)}) * scale;
    }
    return sum;
  }

  /// By differences to the next two pixels, as a shader finds it, so that normal maps count.
  template <class Normals, class Real>
  GLINTKIT_INLINE Footprint<Real> slope_footprint(const Normals& normals, const Hit<Real>& hit,
                                                  const Lamp& lamp,
                                                  const Directions<Real>& d) const {
    const auto slope_of = [](const Vec3<Real>& h) {
      return Vec2<Real>{h.x, h.y} * (-1.0F / max(h.z, 1e-3F));
    };
    const Vec2<Real> own = slope_of(d.h);
    Footprint<Real> spread{};
    for (int axis = 0; axis < 2; ++axis) {
      const Vec3<Real> point = hit.point + (axis == 0 ? hit.dx : hit.dy);
      const Vec2<Real> step = axis == 0 ? hit.footprint.dx : hit.footprint.dy;
      const Surface<Normals, Real> surface(
          normals, material, MapsAt<Real>{scene.maps, {hit.uv.x + step.x, hit.uv.y + step.y}});
      const Vec3<Real> h = directions(to_lamp(lamp, point), scene.studio.to_eye(point)).h;
      const Vec2<Real> slope = slope_of(surface.inside(scene.studio.frame_at(point).inside(h)));
      (axis == 0 ? spread.dx : spread.dy) = Vec2<Real>{slope.x - own.x, slope.y - own.y};
    }
    return spread;
  }
};

}  // namespace glintkit::detail
