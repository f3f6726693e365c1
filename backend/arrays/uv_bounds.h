#pragma once

#include "model/math/vector.h"

namespace glintkit::detail {

/// The side of a square patch of UVs that share their work in a grid.
inline constexpr int patch_side = 4;

/// The bounding box of some periodic UVs.
struct UvBounds {
  static constexpr float far = 3e38F;
  Vec2<float> low{far, far};
  Vec2<float> high{-far, -far};

  GLINTKIT_INLINE static UvBounds of(const Vec2<float>& uv) { return {uv, uv}; }

  double width() const { return double{high.x} - low.x; }
  double height() const { return double{high.y} - low.y; }

  /// The spacing h of a square lattice that fills the box: (width/h + 1)(height/h + 1) = count.
  double spacing(std::int64_t count) const {
    const double others = max(static_cast<double>(count - 1), 1.0);
    const double edges = width() + height();
    return max((edges + sqrt(edges * edges + 4 * others * width() * height())) / (2 * others),
               1e-30);
  }

  GLINTKIT_INLINE UvBounds operator+(const UvBounds& other) const {
    return {{min(low.x, other.low.x), min(low.y, other.low.y)},
            {max(high.x, other.high.x), max(high.y, other.high.y)}};
  }
};

/// An order of UVs in which neighbours are close: strips along u, to and fro, each `rows` typical
/// spacings high. On a regular lattice, runs of rows x rows UVs are then squares.
class StripOrder {
 public:
  /// Keys tell `columns_per_key` lattice columns apart.
  StripOrder(const UvBounds& bounds, std::int64_t count, int rows, int columns_per_key)
      : bounds_(bounds) {
    const double spacing = bounds.spacing(count);
    half_spacing_ = static_cast<float>(spacing / 2);
    scale_ = {static_cast<float>(1 / (spacing * columns_per_key)),
              static_cast<float>(1 / (spacing * rows))};
    keys_per_strip_ =
        static_cast<std::uint32_t>((bounds.width() / spacing + 0.5) / columns_per_key) + 1;
    strips_ = static_cast<std::uint32_t>((bounds.height() / spacing + 0.5) / rows) + 1;
  }

  std::uint32_t key_count() const { return strips_ * keys_per_strip_; }

  GLINTKIT_INLINE std::uint32_t key(const Vec2<float>& uv) const {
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

}  // namespace glintkit::detail
