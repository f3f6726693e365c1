#pragma once

#include "model/vector.h"

namespace glintkit {

/// The bounding box of some UVs. Non-finite ones are left out.
struct UvBounds {
  static constexpr float far = 3e38F;
  Vec2<float> low{far, far};
  Vec2<float> high{-far, -far};

  GLINTKIT_INLINE static UvBounds of(const Vec2<float>& uv) {
    return taint(uv) == 0 ? UvBounds{uv, uv} : UvBounds{};
  }

  GLINTKIT_INLINE UvBounds operator+(const UvBounds& other) const {
    return {{min(low.x, other.low.x), min(low.y, other.low.y)},
            {max(high.x, other.high.x), max(high.y, other.high.y)}};
  }

  /// A non-finite UV stands in the corner.
  GLINTKIT_INLINE Vec2<float> inside(const Vec2<float>& uv) const {
    return taint(uv) == 0 ? uv : low;
  }
};

/// An order of UVs in which neighbours are close: strips along u, to and fro, each `rows` typical
/// spacings high. On a regular lattice, runs of rows x rows UVs are then squares.
class StripOrder {
 public:
  /// Keys tell `columns_per_key` lattice columns apart.
  StripOrder(const UvBounds& bounds, std::int64_t count, int rows, int columns_per_key)
      : bounds_(bounds) {
    const double width = max(double{bounds.high.x} - bounds.low.x, 0.0);
    const double height = max(double{bounds.high.y} - bounds.low.y, 0.0);
    // The spacing h of a square lattice that fills the box: (width/h + 1)(height/h + 1) = count.
    const double others = max(static_cast<double>(count - 1), 1.0);
    const double edges = width + height;
    const double spacing =
        max((edges + sqrt(edges * edges + 4 * others * width * height)) / (2 * others), 1e-30);
    half_spacing_ = static_cast<float>(spacing / 2);
    scale_ = {static_cast<float>(1 / (spacing * columns_per_key)),
              static_cast<float>(1 / (spacing * rows))};
    keys_per_strip_ = static_cast<std::uint32_t>((width / spacing + 0.5) / columns_per_key) + 1;
    strips_ = static_cast<std::uint32_t>((height / spacing + 0.5) / rows) + 1;
  }

  std::uint32_t key_count() const { return strips_ * keys_per_strip_; }

  GLINTKIT_INLINE std::uint32_t key(const Vec2<float>& given) const {
    const Vec2<float> uv = bounds_.inside(given);
    const std::uint32_t column = slot(uv.x - bounds_.low.x, scale_.x, keys_per_strip_);
    const std::uint32_t strip = slot(uv.y - bounds_.low.y, scale_.y, strips_);
    return strip * keys_per_strip_ + (strip % 2 == 0 ? column : keys_per_strip_ - 1 - column);
  }

 private:
  GLINTKIT_INLINE std::uint32_t slot(float distance, float scale, std::uint32_t slots) const {
    const std::uint32_t n = to_bits(clamp((distance + half_spacing_) * scale, 0.0F, 0x1p30F));
    return n < slots ? n : slots - 1;
  }

  UvBounds bounds_;
  float half_spacing_;
  Vec2<float> scale_;
  std::uint32_t keys_per_strip_, strips_;
};

}  // namespace glintkit
