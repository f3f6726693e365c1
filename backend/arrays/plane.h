#pragma once

#include "backend/arrays/output.h"

namespace glintkit::detail {

/// The widest SIMD pack. Pixel jobs run whole packs, so rows are padded to a multiple of it.
inline constexpr int pack_padding = 16;

/// A two-dimensional array in a back end's memory.
template <class T>
struct Plane {
  T* origin;
  std::int64_t pitch;

  GLINTKIT_INLINE T* at(int x, std::int64_t y) const { return origin + y * pitch + x; }
};

/// A zeroed Plane that owns its memory, with a margin on every side.
template <class Device, class T = float>
class Image {
 public:
  Image(Device& device, int width, int height, int margin = 0)
      : width_(width),
        height_(height),
        margin_(margin),
        left_(round_up(margin, pack_padding)),
        // Halving an image reads two packs for each that it writes, and neighbours one more.
        pitch_(left_ + round_up(width + margin, pack_padding) + std::int64_t{2} * pack_padding),
        buffer_(device.template allocate<T>(size())) {
    device.zero(buffer_.data(), size());
  }

  int width() const { return width_; }
  int height() const { return height_; }
  Plane<T> plane() { return {buffer_.data() + margin_ * pitch_ + left_, pitch_}; }

  void upload(Device& device, const T* rows, std::int64_t rows_pitch) {
    device.upload_rows(plane().origin, pitch_, rows, rows_pitch, width_, height_);
  }

  std::vector<T> download(Device& device) {
    std::vector<T> rows(std::int64_t{width_} * height_);
    device.download_rows(rows.data(), plane().origin, pitch_, width_, height_);
    return rows;
  }

 private:
  std::int64_t size() const { return pitch_ * (height_ + 2 * margin_); }

  int width_, height_, margin_;
  std::int64_t left_, pitch_;
  typename Device::template Buffer<T> buffer_;
};

}  // namespace glintkit::detail
