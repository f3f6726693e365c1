// Every combination of UVs, footprints, lights and views.
#pragma once

#include "backend/arrays/sample_list.h"

namespace glintkit::detail {

/// What a material adds to a bare lobe, in one colour channel.
struct GridLook {
  Vec2<float> tint{0, 0};  // see Tints
  Vec2<float> axis{1, 0};  // the lobe's x, in the tangent frame

  bool is_tinted() const { return tint.x != 0 || tint.y != 0; }
  /// Then the list kernels can give the grid too.
  bool is_plain() const { return !is_tinted() && axis.x == 1 && axis.y == 0; }
};

/// The four axes as the caller holds them, each a list of one operand.
struct GridAxes {
  SampleList uv, footprints, lights, views;
  GridLook look;

  std::int64_t samples_per_uv() const { return footprints.count * lights.count * views.count; }
};

/// The same in C order, in the back end's memory. The result's shape is
/// (uv_count, footprint_count, light_count, view_count).
struct Grid {
  const Vec2<float>* uv;
  const Footprint<float>* footprints;
  const Vec3<float>* lights;
  const Vec3<float>* views;
  std::int64_t uv_count, footprint_count, light_count, view_count;
  Quantity quantity;
  GridLook look;
  int memory;

  GLINTKIT_INLINE std::int64_t direction_count() const { return light_count * view_count; }
  GLINTKIT_INLINE std::int64_t samples_per_uv() const {
    return footprint_count * direction_count();
  }
  /// Where the directions of one UV and footprint start in the result.
  GLINTKIT_INLINE std::int64_t row(std::int64_t uv_index, std::int64_t footprint) const {
    return (uv_index * footprint_count + footprint) * direction_count();
  }

  /// Directions past the last repeat it, so that kernels may pad. There are fewer than 2^31.
  GLINTKIT_INLINE void direction(std::int64_t index, Vec3<float>& light, Vec3<float>& view) const {
    const auto bounded = static_cast<std::uint32_t>(lesser(index, direction_count() - 1));
    light = turned_about_z(lights[bounded / static_cast<std::uint32_t>(view_count)], look.axis);
    view = turned_about_z(views[bounded % static_cast<std::uint32_t>(view_count)], look.axis);
  }

  GLINTKIT_INLINE Directions<float> directions_at(std::int64_t index) const {
    Vec3<float> light;
    Vec3<float> view;
    direction(index, light, view);
    return directions(light, view);
  }

  SampleList as_list() const {
    const auto floats = [](const auto* items) { return reinterpret_cast<const float*>(items); };
    ArrayView arrays[] = {{floats(lights), {light_count, 1, 3}},
                          {floats(views), {view_count, 3}},
                          {floats(uv), {uv_count, 1, 1, 1, 2}},
                          {floats(footprints), {footprint_count, 1, 1, 2, 2}}};
    for (ArrayView& array : arrays) {
      array.memory = memory;
    }
    return sample_list(glint_arguments(arrays[0], arrays[1], arrays[2], arrays[3]));
  }

  Grid part(std::int64_t first_uv, std::int64_t uvs) const {
    Grid grid = *this;
    grid.uv += first_uv;
    grid.uv_count = uvs;
    return grid;
  }
};

/// A Grid, and the copies that it needed.
template <class Device>
class PackedGrid {
 public:
  PackedGrid(Device& device, const GridAxes& axes, Quantity quantity)
      : grid_{pack<Vec2<float>>(device, axes.uv),
              pack<Footprint<float>>(device, axes.footprints),
              pack<Vec3<float>>(device, axes.lights),
              pack<Vec3<float>>(device, axes.views),
              axes.uv.count,
              axes.footprints.count,
              axes.lights.count,
              axes.views.count,
              quantity,
              axes.look,
              device.memory()} {}

  const Grid& grid() const { return grid_; }

 private:
  template <class Item>
  const Item* pack(Device& device, const SampleList& given) {
    const SampleList list = device.reachable(given, copies_);
    const float* data = list.operands[0].data + list.begin * list.operands[0].components;
    if (!list.operands[0].is_packed(list.axes)) {
      copies_.push_back(device.template allocate<float>(list.count * list.operands[0].components));
      device.for_each_index(PackSamples{list, copies_.back().data()}, list.count);
      data = copies_.back().data();
    }
    return reinterpret_cast<const Item*>(data);
  }

  std::vector<typename Device::template Buffer<float>> copies_;
  Grid grid_;
};

}  // namespace glintkit::detail
