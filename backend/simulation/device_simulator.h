// Renders, photographs and counts images. They stay in the Device's memory; only counters leave.
#pragma once

#include <optional>
#include <utility>

#include "backend/backend.h"

namespace glintkit::detail {

template <class Device>
class DeviceSimulator final : public Simulator {
 public:
  DeviceSimulator(Device& device, std::unique_ptr<LobeKernels> lobe, const Frame& frame)
      : device_(device),
        lobe_(std::move(lobe)),
        frame_(frame),
        width_(frame.window.width),
        height_(frame.window.height),
        margin_(Lens::radius_for(frame.max_blur)),
        flakes_(device, width_, height_, margin_),
        radiance_(device, width_, height_, margin_),
        blurred_(device, width_, height_, margin_) {
    images_.emplace_back(device, width_, height_);
  }

  Histograms observe(std::span<const float> photograph, const SparkleBins& bins,
                     const Appearance& reference) override {
    bins_ = bins;
    images_ = pyramid();
    places_ = pyramid();
    references_ = pyramid();
    key_count_ = 0;
    for (const Image<Device>& image : images_) {
      key_count_ += key_pitch(image) * 2 * (image.height() - 2);
    }
    keys_ = device_.template allocate<std::uint16_t>(key_count_);

    const std::int64_t first = std::int64_t{frame_.window.y} * frame_.width + frame_.window.x;
    images_[0].upload(device_, &photograph[first], frame_.width);
    over_frame(DrawGuides{reference, bins_, frame_, images_[0].plane(), places_[0].plane(),
                          references_[0].plane()});
    fill_pyramid(places_);
    fill_pyramid(references_);
    auto counters = device_.template allocate<std::uint32_t>(bins_.size());
    count(counters.data());
    return download(counters.data(), 1).front();
  }

  std::vector<Histograms> simulate(std::span<const Appearance> batch) override {
    auto counters = device_.template allocate<std::uint32_t>(std::ssize(batch) * bins_.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      photograph(batch[i]);
      count(counters.data() + i * bins_.size());
    }
    return download(counters.data(), std::ssize(batch));
  }

  std::vector<float> render(const Appearance& appearance) override {
    photograph(appearance);
    return images_[0].download(device_);
  }

 private:
  using Pyramid = std::vector<Image<Device>>;

  template <class Job>
  void over_frame(const Job& job, int margin = 0) {
    device_.for_each_pixel(job, width_ + 2 * margin, height_ + 2 * margin);
  }

  float v_extent() const {
    const auto v_at = [&](int x, int y) { return Pixel<float>(frame_, x, y).point().uv.y; };
    return abs(v_at(0, height_) - v_at(0, 0)) + abs(v_at(width_, 0) - v_at(0, 0));
  }

  /// Nobody knows how a photograph's pixels lie on the cells, so replicates try every way, evenly.
  static Vec2<float> replicate_shift(int replicate) {
    const auto fraction = [&](std::uint32_t step) {
      return signed_fraction<float>(step * replicate);
    };
    return {fraction(0xC13FA9A9U), fraction(0x91E10DA5U)};  // the R2 sequence
  }

  void photograph(const Appearance& a) {
    std::pair flakes{a.flakes, a.replicate};
    flakes.first.alpha = a.pattern_alpha;
    if (flakes != rendered_flakes_) {
      lobe_->draw({a.pattern_alpha, a.flakes.values, a.replicate, v_extent()},
                  {a.flakes, frame_, replicate_shift(a.replicate), margin_, flakes_.plane()},
                  width_ + 2 * margin_, height_ + 2 * margin_);
      rendered_flakes_ = flakes;
    }
    const Lens lens{min(a.lens.blur, frame_.max_blur), min(a.lens.corner_blur, frame_.max_blur),
                    a.lens.vignetting};
    const int radius = lens.radius();
    // A change in the sensor alone reuses the blurred image.
    Appearance before_sensor = a;
    before_sensor.sensor = {};
    if (before_sensor != blurred_appearance_) {
      over_frame(Shade{a, frame_, radius, flakes_.plane(), radiance_.plane()}, radius);
      device_.for_each_pixel(BlurRows{lens, frame_, radiance_.plane(), blurred_.plane()}, width_,
                             height_ + 2 * radius);
      blurred_appearance_ = before_sensor;
    }
    over_frame(Expose{lens, a.sensor, frame_, scramble(static_cast<std::uint32_t>(a.replicate)),
                      blurred_.plane(), images_[0].plane()});
  }

  Pyramid pyramid() {
    Pyramid images;
    for (int scale = 0; scale < bins_.scales; ++scale) {
      images.emplace_back(device_, width_ >> scale, height_ >> scale);
    }
    return images;
  }

  void fill_pyramid(Pyramid& images) {
    for (int scale = 1; scale < bins_.scales; ++scale) {
      device_.for_each_pixel(Halve{images[scale - 1].plane(), images[scale].plane()},
                             images[scale].width(), images[scale].height());
    }
  }

  static int key_pitch(const Image<Device>& image) {
    return static_cast<int>(round_up(image.width() - 2, pack_padding));
  }

  void count(std::uint32_t* counters) {
    fill_pyramid(images_);
    std::uint16_t* keys = keys_.data();
    for (int scale = 0; scale < bins_.scales; ++scale) {
      Image<Device>& image = images_[scale];
      const int pitch = key_pitch(image);
      device_.for_each_pixel(FindKeys{bins_,
                                      scale,
                                      image.width() - 2,
                                      image.plane(),
                                      places_[scale].plane(),
                                      references_[scale].plane(),
                                      {keys, pitch}},
                             pitch, image.height() - 2);
      keys += std::int64_t{2} * pitch * (image.height() - 2);
    }
    device_.histogram(keys_.data(), key_count_, counters, bins_.size());
  }

  std::vector<Histograms> download(const std::uint32_t* counters, std::int64_t images) {
    const std::int64_t size = bins_.size();
    Histograms all(images * size);
    device_.download(all.data(), counters, std::ssize(all));
    std::vector<Histograms> each;
    for (auto first = all.begin(); first != all.end(); first += size) {
      each.emplace_back(first, first + size);
    }
    return each;
  }

  Device& device_;
  std::unique_ptr<LobeKernels> lobe_;
  Frame frame_;
  int width_, height_, margin_;
  Image<Device> flakes_, radiance_, blurred_;
  std::optional<std::pair<FlakeLobe, int>> rendered_flakes_;
  std::optional<Appearance> blurred_appearance_;
  SparkleBins bins_{};
  Pyramid images_, places_, references_;
  typename Device::template Buffer<std::uint16_t> keys_;
  std::int64_t key_count_ = 0;
};

}  // namespace glintkit::detail
