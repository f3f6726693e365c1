#include <glintkit/lut.h>

#include <random>

#include "backend/support/errors.h"
#include "host/materials/make_kernels.h"
#include "host/runtime/device.h"
#include "lobes/glint/lut/bake.h"
#include "lobes/glint/lut/tables.h"

namespace glintkit {

using namespace detail;

namespace {

/// The Gaussians' centres of the published table, as (gaussians, rows): Marsaglia's polar method on
/// MT19937, whose default seed is our 0, dealt to three rows at a time.
std::unique_ptr<float[]> published_centres(const LutRecipe& recipe) {
  const std::int64_t rows = recipe.shape.rows;
  const std::int64_t gaussians = recipe.gaussians();
  const std::int64_t count = gaussians * rows;
  auto centres = std::make_unique_for_overwrite<float[]>(count);
  std::mt19937 words(std::mt19937::default_seed + recipe.seed);
  const auto uniform = [&] { return static_cast<double>(words()) * 0x1p-31 - 1; };
  for (std::int64_t dealt = 0; dealt < count;) {
    if (dealt % 4096 == 0) {
      InterruptCheck::poll();
    }
    const double pair[] = {uniform(), uniform()};
    if (const double e = square(pair[0]) + square(pair[1]); e < 1) {
      const double scale = std::sqrt(-2 * std::log(e) / e) * recipe.alpha * 0.707106;
      for (const double value : std::span(pair, lesser(2, count - dealt))) {
        const std::int64_t triple = dealt / 3 / gaussians;
        centres[dealt / 3 % gaussians * rows + triple * 3 + dealt % 3] =
            static_cast<float>(value * scale);
        ++dealt;
      }
    }
  }
  // A first Gaussian beyond the reach would leave its row empty. The published table has none.
  for (float& centre : std::span(centres.get(), rows)) {
    centre = min(abs(centre), lut_reach(recipe.alpha) - recipe.texel_width());
  }
  return centres;
}

LutRecipe checked_recipe(const LutParameters& given, bool published) {
  check_lut_shape({given.levels, given.rows, given.resolution});
  require(!published || given.rows % 3 == 0, "chermain2020 deals rows in threes, but rows is ",
          given.rows);
  const LutRecipe recipe{{static_cast<int>(given.levels), static_cast<int>(given.rows),
                          static_cast<int>(given.resolution)},
                         float_in_range("the LUT's alpha", given.alpha, 0.01, 1),
                         static_cast<float>(given.lobe_width),
                         given.seed,
                         published};
  // A narrower Gaussian falls between texels, and a wider one leaves its centres no room to vary.
  in_range("with this alpha and resolution, lobe_width", given.lobe_width, recipe.texel_width() / 4,
           given.alpha / 2);
  const double centres = static_cast<double>(recipe.gaussians()) * recipe.shape.rows;
  require(centres <= 0x1p28, "rows times 2^(levels - 1) is ", centres, ", and the limit is 2^28");
  return recipe;
}

std::vector<std::uint16_t> bake_on(Backend& backend, const LutRecipe& recipe,
                                   const float* centres) {
  if constexpr (cuda::is_built) {
    if (backend.memory() != host_memory) {
      return cuda::bake_table(backend, recipe, centres);
    }
  }
  return bake_table(device_of<cpu::Device>(backend), recipe, centres);
}

}  // namespace

Lut bake_lut(const std::string& preset, const Device& device, const LutParameters& parameters) {
  const bool published = preset == "chermain2020";
  require(published || preset == "balanced", "preset is '", preset,
          "', but must be balanced or chermain2020");
  const LutRecipe recipe = checked_recipe(parameters, published);
  const double terms =
      static_cast<double>(recipe.gaussians()) * recipe.shape.rows * recipe.shape.resolution;
  const auto backend = choose_backend(device, terms * 2.5e-10);
  const auto centres = published ? published_centres(recipe) : nullptr;
  return std::make_shared<LutTables>(recipe.shape, recipe.alpha,
                                     bake_on(*backend, recipe, centres.get()));
}

const Lut& default_lut() {
  static const Lut lut = bake_lut("balanced", {Device::Kind::cpu});
  return lut;
}

void check_lut_shape(const Shape& shape) {
  require(shape.size() == 3, "a LUT has shape (levels, rows, resolution), but this one has ",
          shape);
  in_range("the LUT's number of levels", static_cast<double>(shape[0]), 1, 20);
  in_range("the LUT's number of rows", static_cast<double>(shape[1]), 1, 4096);
  in_range("the LUT's resolution", static_cast<double>(shape[2]), 2, 1024);
}

Lut make_lut(const Shape& shape, std::span<const float> values, float alpha) {
  check_lut_shape(shape);
  require(std::ssize(values) == element_count(shape), values.size(), " values do not fill ", shape);
  in_range("the LUT's alpha", alpha, 0.01, 1);
  std::vector<std::uint16_t> halves;
  halves.reserve(values.size());
  for (const float value : values) {
    halves.push_back(to_half(static_cast<float>(in_range("a LUT value", value, 0, largest_half))));
  }
  const auto extent = [&](int axis) { return static_cast<int>(shape[axis]); };
  return std::make_shared<LutTables>(LutShape{extent(0), extent(1), extent(2)}, alpha,
                                     std::move(halves));
}

}  // namespace glintkit
