// A photograph's luminance at halved sizes, so that one search finds things of every size.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "backend/simulation/frame.h"
#include "backend/support/threads.h"

namespace glintkit::detail {

using Point = Vec2<float>;  // in the photograph's pixels, whatever the level

inline Point moved(Point from, Point way, float by) {
  return {from.x + way.x * by, from.y + way.y * by};
}
inline float distance(Point a, Point b) { return std::sqrt(square(a.x - b.x) + square(a.y - b.y)); }

/// Directions 15 degrees apart.
inline constexpr std::array<Point, 24> compass = [] {
  constexpr Point turn{0.96592583F, 0.25881905F};
  std::array<Point, 24> all{{{1, 0}}};
  for (int i = 1; i < 24; ++i) {
    const auto [x, y] = all[i < 6 ? i - 1 : i - 6];
    all[i] = i < 6 ? Point{x * turn.x - y * turn.y, x * turn.y + y * turn.x} : Point{-y, x};
  }
  return all;
}();

struct Disc {
  Point centre;
  float radius;
};

class PyramidLevel {
 public:
  int width, height;
  float scale = 1;  // the side of a pixel

  /// Borrows the pixels.
  PyramidLevel(const std::vector<float>& pixels, int width, int height)
      : width(width), height(height), pixels_(pixels.data()) {}
  PyramidLevel(PyramidLevel&&) = default;

  PyramidLevel halved() const {
    PyramidLevel half(own_, width / 2, height / 2);
    half.scale = 2 * scale;
    half.own_.resize(std::int64_t{half.width} * half.height);
    half.pixels_ = half.own_.data();
    parallel_for(
        half.height, ceil_div(2 * grain, width / 2), [&](std::int64_t first, std::int64_t count) {
          Rectangle{0, static_cast<int>(first), half.width, static_cast<int>(count)}.each_pixel(
              half.width, [&](int x, int y, std::int64_t i) {
                const float* top = pixels_ + 2 * (std::int64_t{y} * width + x);
                half.own_[i] = (top[0] + top[1] + top[width] + top[width + 1]) / 4;
              });
        });
    return half;
  }

  Point centre_of(int x, int y) const {
    return Point{static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F} * scale;
  }

  /// NaN outside the image.
  float at(int x, int y) const {
    return x >= 0 && y >= 0 && x < width && y < height ? pixels_[std::int64_t{y} * width + x] : NAN;
  }
  float at(Point point) const {
    return at(static_cast<int>(point.x * (1 / scale)), static_cast<int>(point.y * (1 / scale)));
  }

  /// What `examine(point, sign)` finds at the brightest (sign 1) and the darkest (sign -1) pixel of
  /// each square tile, in an order that does not depend on the threads.
  template <class Found, class Examine>
  std::vector<Found> search_extremes(int side, Examine examine) const {
    std::vector<std::vector<Found>> rows(height / side);
    parallel_for_each(
        std::ssize(rows), ceil_div(grain, std::int64_t{side} * width), [&](std::int64_t row) {
          for (int left = 0; left + side <= width; left += side) {
            // Luminance is not negative, so its bits sort as it does, and can carry the place
            // along.
            std::uint64_t most = 0;
            std::uint64_t least = UINT64_MAX;
            Rectangle{left, static_cast<int>(row) * side, side, side}.each_pixel(
                width, [&](int, int, std::int64_t i) {
                  const auto key =
                      std::uint64_t{same_bits<std::uint32_t>(abs(pixels_[i]))} << 32U | i;
                  most = std::max(most, std::isnan(pixels_[i]) ? 0 : key);
                  least = std::min(least, key);
                });
            for (const auto& [key, sign] : {std::pair{most, 1.0F}, std::pair{least, -1.0F}}) {
              const auto i = static_cast<int>(key & UINT32_MAX);
              if (auto found =
                      most > 0 ? examine(centre_of(i % width, i / width), sign) : std::nullopt) {
                rows[row].push_back(std::move(*found));
              }
            }
          }
        });
    std::vector<Found> all;
    for (std::vector<Found>& row : rows) {
      std::ranges::move(row, std::back_inserter(all));
    }
    return all;
  }

 private:
  static constexpr std::int64_t grain = 1 << 15;  // pixels

  const float* pixels_;
  std::vector<float> own_;
};

}  // namespace glintkit::detail
