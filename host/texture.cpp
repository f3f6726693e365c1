#include "host/texture.h"

#include <algorithm>

#include "backend/errors.h"

namespace glintkit {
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

/// Running sums that end at 1. Returns the weights' total.
double accumulate_into(std::span<const double> weights, float* sums) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double sum = 0;
  for (const double weight : weights) {
    sum += total > 0 ? weight / total : 1 / static_cast<double>(weights.size());
    *sums++ = static_cast<float>(sum);
  }
  return total;
}

std::vector<float> running_sums(std::int64_t width, std::int64_t height,
                                std::span<const float> rgb) {
  const auto brightness = [&](std::int64_t x, std::int64_t y) {
    const float* texel = &rgb[3 * (std::clamp<std::int64_t>(y, 0, height - 1) * width + x)];
    return max(double{texel[0]}, 0.0) + max(double{texel[1]}, 0.0) + max(double{texel[2]}, 0.0);
  };
  std::vector<float> sums((width + 1) * height);
  std::vector<double> columns(width), row(width), rows(height);
  for (std::int64_t y = 0; y < height; ++y) {
    // A texel's weight is the mean of the bilinear map over it, so a sun's rim is drawn too.
    for (std::int64_t x = 0; x < width; ++x) {
      columns[x] = brightness(x, y - 1) + 6 * brightness(x, y) + brightness(x, y + 1);
    }
    for (std::int64_t x = 0; x < width; ++x) {
      row[x] =
          columns[x > 0 ? x - 1 : width - 1] + 6 * columns[x] + columns[x + 1 < width ? x + 1 : 0];
    }
    rows[y] = accumulate_into(row, &sums[y * width]) *
              std::sin(pi * (static_cast<double>(y) + 0.5) / static_cast<double>(height));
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

Texture::Texture(const Shape& shape, std::span<const float> values)
    : view_(checked_view(shape, values)),
      least_(std::ranges::min(values)),
      greatest_(std::ranges::max(values)),
      texels_(std::make_shared<Table>(values)) {}

TextureView Texture::view(Backend& backend) const {
  TextureView view = view_;
  view.texels = backend.reachable(*texels_);
  return view;
}

Environment::Environment(const Shape& shape, std::span<const float> values)
    : map_(shape, as_radiance(shape, values)),
      sums_(std::make_shared<Table>(running_sums(shape[1], shape[0], values))) {}

EnvironmentView Environment::view(Backend& backend) const {
  return {map_.view(backend), backend.reachable(*sums_), 0, 1};
}

}  // namespace glintkit
