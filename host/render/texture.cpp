#include "host/render/texture.h"

#include <algorithm>

#include "backend/support/errors.h"

namespace glintkit::detail {
namespace {

TextureView checked_view(const Shape& shape, std::span<const float> values) {
  require(shape.size() == 2 || (shape.size() == 3 && shape[2] == 3),
          "an image has shape (height, width) or (height, width, 3), but this one has ", shape);
  check_image_size(shape[1], shape[0]);
  require(std::ssize(values) == element_count(shape), values.size(), " values do not fill ", shape);
  require(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }),
          "an image holds NaN or infinity");
  return {nullptr, static_cast<float>(shape[1]), static_cast<float>(shape[0]),
          shape.size() == 3 ? 3U : 1U};
}

std::vector<float> as_radiance(const Shape& shape, std::span<const float> values) {
  require(shape.size() == 3, "an environment has shape (height, width, 3), but this one has ",
          shape);
  std::vector radiance(values.begin(), values.end());
  std::ranges::replace_if(radiance, [](float value) { return value < 0; }, 0.0F);
  return radiance;
}

/// Brightness times solid angle, with a mean of 1.
std::vector<float> density_of(std::int64_t width, std::int64_t height, std::span<const float> rgb) {
  std::vector<float> density(width * height);
  double total = 0;
  for (std::int64_t y = 0; y < height; ++y) {
    const double sine = std::sin(pi * (static_cast<double>(y) + 0.5) / static_cast<double>(height));
    for (std::int64_t i = y * width; i < (y + 1) * width; ++i) {
      density[i] =
          static_cast<float>(sine / 3 * (1e-20 + rgb[3 * i] + rgb[3 * i + 1] + rgb[3 * i + 2]));
      total += density[i];
    }
  }
  const double scale = static_cast<double>(width * height) / total;
  for (float& value : density) {
    value = static_cast<float>(value * scale);
  }
  return density;
}

/// Running sums that end at 1. Returns the weights' total.
float accumulate_into(std::span<const float> weights, float* sums) {
  const double total = std::accumulate(weights.begin(), weights.end(), 1e-300);
  double sum = 0;
  for (const float weight : weights) {
    sum += weight;
    *sums++ = static_cast<float>(sum / total);
  }
  return static_cast<float>(total);
}

std::vector<float> running_sums(std::int64_t width, std::int64_t height,
                                std::span<const float> density) {
  std::vector<float> sums((width + 1) * height), rows(height);
  for (std::int64_t y = 0; y < height; ++y) {
    rows[y] = accumulate_into(density.subspan(y * width, width), &sums[y * width]);
  }
  accumulate_into(rows, &sums[height * width]);
  return sums;
}

}  // namespace

void check_image_size(std::int64_t width, std::int64_t height) {
  require(
      width >= 1 && height >= 1 && width <= 32768 && height <= 32768 && width * height <= 1 << 28,
      "an image is ", width, " x ", height,
      ", but must be 1 to 32,768 pixels on a side, and at most 2^28 in all");
}

TextureData::TextureData(const Shape& shape, std::span<const float> values)
    : layout(checked_view(shape, values)),
      least(std::ranges::min(values)),
      greatest(std::ranges::max(values)),
      texels(values) {}

}  // namespace glintkit::detail

glintkit::Texture::Texture(const Shape& shape, std::span<const float> values)
    : data(std::make_shared<detail::TextureData>(shape, values)) {}

glintkit::Environment::Environment(const Shape& shape, std::span<const float> values) {
  using namespace detail;
  const std::vector<float> radiance = as_radiance(shape, values);
  const Texture map(shape, radiance);
  const std::vector<float> density = density_of(shape[1], shape[0], radiance);
  data = std::make_shared<EnvironmentData>(
      EnvironmentData{map,
                      {{shape[0], shape[1]}, density},
                      std::make_unique<Table>(running_sums(shape[1], shape[0], density))});
}
