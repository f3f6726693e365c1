// Takes simulated photographs, which stay in the Device's memory.
#pragma once

#include <optional>
#include <utility>

#include "backend/backend.h"
#include "backend/simulation/camera_jobs.h"

namespace glintkit::detail {

template <class Device>
class DeviceCamera {
 public:
  DeviceCamera(Device& device, LobeFor lobe_for, const Frame& frame)
      : device_(device),
        lobe_for_(std::move(lobe_for)),
        frame_(frame),
        // Beyond this the texture is zero, which only the far taps of a wide blur read.
        margin_(std::max(static_cast<int>(2 * frame.max_blur),
                         gaussian_radius(Processing::largest_radius) + 1)),
        texture_(image()),
        blurred_(image()),
        exposed_(image()),
        scratch_(image()) {}

  /// The image lasts until the next call.
  Channels photograph(const Appearance& a) {
    if (a.texture != drawn_) {
      draw(a.texture);
      drawn_ = a.texture;
      blur_.reset();
    }
    if (a.blur != blur_) {
      blur(a.blur);
      blur_ = a.blur;
    }
    const Processing& processing = a.processing;
    const int reach = processing.is_off() ? 0 : gaussian_radius(processing.radius);
    const bool has_mosaic = a.sensor.mosaic > 0 && frame_.channels == 3;
    const int margin = reach + (has_mosaic ? 1 : 0);
    const Vec3<float> tinted =
        a.texture.model == TextureModel::pattern ? a.paint.diffuse : a.paint.flakes;
    run(Expose{a, frame_.with_margin(margin), scramble<std::uint32_t>(a.texture.replicate),
               textured(blurred_, margin), exposed_.channels(margin),
               tints_of(tinted * (1 / (luminance(tinted) + 1e-30F)),
                        a.texture.with_hues ? a.gains.tint : 0.0F)},
        margin);
    ChannelImage<Device>*image = &exposed_, *spare = &scratch_;
    if (has_mosaic) {
      // An even margin, so that the mosaic lies the same way under any processing.
      const int even = reach + reach % 2;
      run(Demosaic{image->channels(even), spare->channels(even), a.sensor.mosaic}, even);
      std::swap(image, spare);
    }
    if (reach > 0) {
      const float radius = processing.radius;
      run(Blur{{image->channels(reach), frame_, {1, 0}, radius, radius}, spare->channels(reach)},
          reach);
      run(Process{processing,
                  {spare->channels(), frame_, {0, 1}, radius, radius},
                  image->channels(),
                  a.sensor.white},
          0);
    }
    return image->channels();
  }

 private:
  ChannelImage<Device> image() const {
    const int reach = gaussian_radius(LensBlur::skirt_width * frame_.max_blur) +
                      static_cast<int>(2 * frame_.max_blur);
    return {device_, frame_.columns, frame_.rows, frame_.channels, margin_ + reach + pack_padding};
  }

  /// As many channels as the texture has.
  Channels textured(ChannelImage<Device>& image, int margin) const {
    Channels channels = image.channels(margin);
    channels.count = has_hues_ ? 3 : 1;
    return channels;
  }

  /// Whole packs, so that every back end writes the same pixels.
  int columns(int margin) const {
    return static_cast<int>(round_up(frame_.columns + 2 * margin, pack_padding));
  }

  template <class Job>
  void run(const Job& job, int margin) {
    device_.for_each_pixel(job, columns(margin), frame_.rows + 2 * margin);
  }

  void draw(const DrawnTexture& texture) {
    has_hues_ = texture.with_hues && frame_.channels == 3;
    const auto of = [&](ChannelImage<Device>& image) { return textured(image, margin_); };
    const TextureImage image{texture,
                             frame_.with_margin(margin_),
                             {of(texture_), of(blurred_), of(exposed_), of(scratch_)}};
    if (texture.model == TextureModel::pattern) {
      run(DrawPattern{{texture.values[0], texture.values[1]}, image}, margin_);
    } else {
      lobe_for_(texture)->draw(image, columns(margin_), frame_.rows + 2 * margin_);
    }
    if (texture.is_one_by_one) {
      run(JoinCorners{{image.out[0], image.out[1], image.out[2], image.out[3]}}, margin_);
    }
  }

  void blur(const LensBlur& blur) {
    const Frame frame = frame_.with_margin(margin_);
    const Channels between = textured(scratch_, margin_), to = textured(blurred_, margin_);
    const auto pass = [&](const Channels& from, int tap, float centre, float corner, float share) {
      run(Blur{{from, frame, {tap, 0}, centre, corner}, between}, margin_);
      run(Blur{{between, frame, {0, tap}, centre, corner}, to, share}, margin_);
    };
    const float core = min(blur.centre, frame_.max_blur);
    pass(textured(texture_, margin_), 1, core, min(blur.corner, frame_.max_blur), 1);
    if (blur.skirt > 0) {
      // The core has left nothing so fine that taps this far apart would miss it.
      const int tap = std::max(static_cast<int>(2 * core), 1);
      const float sigma = LensBlur::skirt_width * core / static_cast<float>(tap);
      pass(to, tap, sigma, sigma, blur.skirt);
    }
  }

  Device& device_;
  LobeFor lobe_for_;
  Frame frame_;
  int margin_;
  ChannelImage<Device> texture_, blurred_, exposed_, scratch_;
  std::optional<DrawnTexture> drawn_;
  std::optional<LensBlur> blur_;
  bool has_hues_ = false;
};

}  // namespace glintkit::detail
