// Bakes a LUT in four passes: centres, sums over segments of Gaussians, levels, normalisation.
#pragma once

#include "backend/backend.h"
#include "lobes/glint/lut/recipe.h"

namespace glintkit::detail {

/// Segments of Gaussians end where levels do, and hold at most 2^8, which gives a GPU enough jobs.
struct Segments {
  static constexpr int doublings = 8;

  GLINTKIT_INLINE static int first_gaussian(int segment) {
    return segment <= doublings ? (1 << segment) / 2 : (segment - doublings) << doublings;
  }
  GLINTKIT_INLINE static int count_to(int level) {
    return level <= doublings ? level + 1 : doublings + (1 << (level - doublings));
  }
};

struct DrawCentres {
  LutRecipe recipe;
  Plane<float> centres;

  template <class Real>
  GLINTKIT_INLINE void at(int row, int gaussian) const {
    store(centres.at(row, gaussian), recipe.stratified_centre(ramp<Real>(row), gaussian));
  }
};

struct SumSegments {
  LutRecipe recipe;
  Plane<float> centres, sums;

  template <class Real>
  GLINTKIT_INLINE void at(int texel, int line) const {
    const int segment = line / recipe.shape.rows;
    const int row = line % recipe.shape.rows;
    const Real texels = ramp<Real>(texel);
    Real sum = 0.0F;
    for (int g = Segments::first_gaussian(segment); g < Segments::first_gaussian(segment + 1);
         ++g) {
      sum = sum + recipe.lobe_pair(texels, *centres.at(row, g));
    }
    store(sums.at(texel, line), sum);
  }
};

struct SumLevels {
  LutShape shape;
  Plane<float> sums, levels;

  template <class Real>
  GLINTKIT_INLINE void at(int texel, int row) const {
    Real sum = 0.0F;
    for (int level = 0, segment = 0; level < shape.levels; ++level) {
      for (; segment < Segments::count_to(level); ++segment) {
        sum = sum + load<Real>(sums.at(texel, segment * shape.rows + row));
      }
      store(levels.at(texel, level * shape.rows + row), sum);
    }
  }
};

struct NormalizeRows {
  LutRecipe recipe;
  Plane<float> levels;
  Plane<std::uint16_t> halves;

  template <class Real>
  GLINTKIT_INLINE void at(int texel, int line) const {
    const Real value = load<Real>(levels.at(texel, line)) / recipe.integral(levels.at(0, line));
    store(halves.at(texel, line), to_half(value));
  }
};

/// `given_centres` is (gaussians, rows), or null for stratified ones.
template <class Device>
std::vector<std::uint16_t> bake_table(Device& device, const LutRecipe& recipe,
                                      const float* given_centres) {
  const LutShape shape = recipe.shape;
  Image centres(device, shape.rows, recipe.gaussians());
  if (given_centres == nullptr) {
    device.for_each_pixel(DrawCentres{recipe, centres.plane()}, centres.width(), centres.height());
  } else {
    centres.upload(device, given_centres, recipe.shape.rows);
  }
  Image sums(device, shape.resolution, Segments::count_to(shape.levels - 1) * shape.rows);
  Image levels(device, shape.resolution, shape.levels * shape.rows);
  Image<Device, std::uint16_t> halves(device, levels.width(), levels.height());
  device.for_each_pixel(SumSegments{recipe, centres.plane(), sums.plane()}, sums.width(),
                        sums.height());
  device.for_each_pixel(SumLevels{shape, sums.plane(), levels.plane()}, sums.width(), shape.rows);
  device.for_each_pixel(NormalizeRows{recipe, levels.plane(), halves.plane()}, levels.width(),
                        levels.height());
  return halves.download(device);
}

namespace cuda {
std::vector<std::uint16_t> bake_table(Backend& backend, const LutRecipe& recipe,
                                      const float* centres);
}

}  // namespace glintkit::detail
