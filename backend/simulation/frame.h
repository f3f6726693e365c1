// Where simulated pixels lie in a photograph.
#pragma once

#include "backend/arrays/plane.h"
#include "model/math/floor.h"
#include "model/math/vector.h"

namespace glintkit::detail {

struct Rectangle {
  int x, y, width, height;

  Vec2<float> centre() const {
    return {static_cast<float>(2 * x + width) / 2, static_cast<float>(2 * y + height) / 2};
  }

  /// Calls visit(x, y, index) for each of its pixels, in an image whose rows are `pitch` long.
  template <class Visit>
  void each_pixel(std::int64_t pitch, Visit visit) const {
    for (int row = y; row < y + height; ++row) {
      for (int column = x; column < x + width; ++column) {
        visit(column, row, row * pitch + column);
      }
    }
  }
};

/// A frame may have fewer pixels than its window. Each is then shaded as the place that it stands
/// for, but the texture keeps the photograph's scale. So it has the same statistics, at less cost.
struct Frame {
  int width, height;                      // of the photograph
  int channels;                           // 1 or 3
  float max_blur;                         // the widest blur that will be asked for
  Rectangle window{0, 0, width, height};  // the part to simulate
  int columns = window.width, rows = window.height;
  int margin = 0;  // a job's (0, 0) is this far above and left of the first pixel

  /// The photograph's pixels from one of these to the next.
  GLINTKIT_INLINE Vec2<float> step() const {
    return {static_cast<float>(window.width) / static_cast<float>(columns),
            static_cast<float>(window.height) / static_cast<float>(rows)};
  }

  /// In the photograph, whose top left pixel has its centre at (0.5, 0.5).
  template <class Real>
  GLINTKIT_INLINE Vec2<Real> place(Real x, Real y) const {
    return {x * step().x + static_cast<float>(window.x),
            y * step().y + static_cast<float>(window.y)};
  }
  template <class Real>
  GLINTKIT_INLINE Vec2<Real> pixel(int x, int y) const {
    return place<Real>(ramp<Real>(x - margin) + 0.5F, static_cast<float>(y - margin) + 0.5F);
  }

  /// The squared distance from the photograph's centre, which is 1 at its corners.
  template <class Real>
  GLINTKIT_INLINE Real field(const Vec2<Real>& pixel) const {
    const Vec2<float> centre{0.5F * static_cast<float>(width), 0.5F * static_cast<float>(height)};
    return (square(pixel.x - centre.x) + square(pixel.y - centre.y)) * (1 / dot(centre, centre));
  }

  Frame with_margin(int wanted) const {
    Frame wider = *this;
    wider.margin = wanted;
    return wider;
  }

  /// With no more than about this many pixels.
  Frame thinned(double pixels) const {
    constexpr double shortest = 64;
    const double scale = clamp(std::sqrt(pixels / window.width / window.height),
                               shortest / std::min(window.width, window.height), 1.0);
    const auto fewer = [&](int side) { return static_cast<int>(std::lround(side * scale)); };
    return {width, height, channels, max_blur, window, fewer(window.width), fewer(window.height)};
  }
};

/// For a hash.
template <class Real>
GLINTKIT_INLINE Bits<Real> pixel_number(int x, int y) {
  return Floor(ramp<Real>(x)).bits() + (static_cast<std::uint32_t>(y) << 16U);
}

/// One to three channels of an image, in a back end's memory.
struct Channels {
  Plane<float> first;
  std::int64_t stride;  // from one channel to the next
  int count;

  GLINTKIT_INLINE float* at(int x, int y, int channel = 0) const {
    return first.at(x, y) + channel * stride;
  }

  /// One channel stands for all three.
  template <class Real>
  GLINTKIT_INLINE Vec3<Real> read(int x, int y) const {
    const Real own = load<Real>(at(x, y));
    return count == 1 ? grey(own)
                      : Vec3<Real>{own, load<Real>(at(x, y, 1)), load<Real>(at(x, y, 2))};
  }

  template <class Real>
  GLINTKIT_INLINE void write(int x, int y, const Vec3<Real>& value) const {
    store(at(x, y), value.x);
    if (count > 1) {
      store(at(x, y, 1), value.y);
      store(at(x, y, 2), value.z);
    }
  }
};

/// Channels that own their memory, which starts as zeros, with a guard on every side.
template <class Device>
class ChannelImage {
 public:
  ChannelImage(Device& device, int width, int height, int count, int guard)
      : image_(device, width, count * (height + 2 * guard) - 2 * guard, guard),
        rows_(height + 2 * guard),
        count_(count) {}

  /// Whose (0, 0) is `margin` above and left of the first pixel.
  Channels channels(int margin = 0) {
    const Plane<float> plane = image_.plane();
    return {{plane.at(-margin, -margin), plane.pitch}, rows_ * plane.pitch, count_};
  }

 private:
  Image<Device> image_;
  int rows_, count_;
};

}  // namespace glintkit::detail
