#pragma once

#include <algorithm>
#include <vector>

#include "backend/simulation/frame.h"
#include "backend/support/threads.h"

namespace glintkit::detail {

/// A smooth picture, made from one value for each square block of an image.
class BlockMap {
 public:
  /// `measure(rectangle)` gives a block's value, or NaN. The image is at least two blocks a side.
  template <class Measure>
  BlockMap(int width, int height, int side, Measure measure)
      : side_(side),
        columns_(static_cast<int>(ceil_div(width, side))),
        rows_(static_cast<int>(ceil_div(height, side))),
        values_(std::int64_t{columns_} * rows_) {
    parallel_for_each(std::ssize(values_), 16, [&](std::int64_t i) {
      const int x = static_cast<int>(i % columns_) * side;
      const int y = static_cast<int>(i / columns_) * side;
      values_[i] = measure(Rectangle{x, y, std::min(side, width - x), std::min(side, height - y)});
    });
  }

  const std::vector<float>& values() const { return values_; }

  /// Linear between the blocks' centres and beyond them, except next to a block without a value.
  float at(int x, int y) const {
    const Vec2<float> place =
        Vec2<float>{static_cast<float>(2 * x + 1 - side_), static_cast<float>(2 * y + 1 - side_)} *
        (0.5F / static_cast<float>(side_));
    const int left = std::clamp(static_cast<int>(place.x), 0, columns_ - 2);
    const int top = std::clamp(static_cast<int>(place.y), 0, rows_ - 2);
    const auto along = [&](int row) {
      const float* pair = &values_[row * columns_ + left];
      return mix(pair[0], pair[1], place.x - static_cast<float>(left));
    };
    const float smooth = mix(along(top), along(top + 1), place.y - static_cast<float>(top));
    return smooth > 0 ? smooth : values_[y / side_ * columns_ + x / side_];
  }

 private:
  int side_, columns_, rows_;
  std::vector<float> values_;
};

/// Removes the NaNs, and reorders the rest.
template <class T>
double quantile(std::vector<T>& values, double q) {
  std::erase_if(values, [](T value) { return std::isnan(value); });
  if (values.empty()) {
    return NAN;
  }
  const auto chosen = values.begin() + std::lround(q * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

/// Of one member of the items. It is zero if none has a value.
template <class Item, class T>
T quantile_of(const std::vector<Item>& items, T Item::* measure, double q) {
  std::vector<T> values(items.size());
  std::ranges::transform(items, values.begin(), measure);
  const double found = quantile(values, q);
  return values.empty() ? 0 : static_cast<T>(found);
}

/// Of a sample of each block's pixels, without the NaNs. `side` is at least 8.
inline BlockMap block_medians(const std::vector<float>& pixels, int width, int height, int side) {
  return BlockMap(width, height, side, [&](const Rectangle& block) {
    std::vector<float> some;
    block.each_pixel(width, [&](int x, int y, std::int64_t i) {
      if ((x + 3 * y) % (side / 8) == 0) {
        some.push_back(pixels[i]);
      }
    });
    return static_cast<float>(quantile(some, 0.5));
  });
}

}  // namespace glintkit::detail
