// Renders, photographs and counts images. They stay in the Device's memory; only counters leave.
#pragma once

#include <optional>
#include <tuple>

#include "backend/image_jobs.h"

namespace glintkit {

template <class Device>
class DeviceSimulator final : public Simulator {
 public:
  DeviceSimulator(Device& device, const GlintModel& glint, const Frame& frame)
      : device_(device),
        glint_(glint),
        frame_(frame),
        margin_(BlurKernel::radius_for(frame.max_blur)),
        flakes_(device, frame.width, frame.height, margin_),
        radiance_(device, frame.width, frame.height, margin_),
        blurred_(device, frame.width, frame.height, margin_) {
    images_.emplace_back(device, frame.width, frame.height);
  }

  Histograms observe(std::span<const float> photograph, const SparkleBins& bins,
                     const Appearance& reference) override {
    bins_ = bins;
    images_ = pyramid();
    slopes_ = pyramid();
    references_ = pyramid();
    key_count_ = 0;
    for (const Image<Device>& image : images_) {
      key_count_ += key_pitch(image) * 2 * (image.height() - 2);
    }
    keys_ = device_.template allocate<std::uint16_t>(key_count_);

    images_[0].upload(device_, photograph.data());
    over_frame(DrawGuides{reference, Alpha{reference.alpha, reference.alpha}, frame_.geometry,
                          images_[0].plane(), slopes_[0].plane(), references_[0].plane()});
    fill_pyramid(slopes_);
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
    device_.for_each_pixel(job, frame_.width + 2 * margin, frame_.height + 2 * margin);
  }

  /// The seed that moves the pattern along v by a whole number of UV units, on every level.
  /// A move along u could land on a copy of the same pattern.
  std::uint32_t replicate_seed(int replicate) const {
    const Geometry& g = frame_.geometry;
    const float extent = abs(g.v.x) * static_cast<float>(frame_.width) +
                         abs(g.v.y) * static_cast<float>(frame_.height);
    const std::uint32_t units = to_bits(min(extent / abs(g.w.z), 1e3F)) + 2;
    return (units * replicate * cell_row_stride) << (glint_.lut.shape.levels - 1);
  }

  /// Nobody knows how a photograph's pixels lie on the cells, so replicates try every way, evenly.
  static Vec2<float> replicate_shift(int replicate) {
    const auto fraction = [&](std::uint32_t step) {
      return signed_fraction<float>(step * replicate);
    };
    return {fraction(0xC13FA9A9U), fraction(0x91E10DA5U)};  // the R2 sequence
  }

  void photograph(const Appearance& a) {
    const std::tuple flakes{a.alpha, a.log_density, a.replicate};
    if (flakes != rendered_flakes_) {
      GlintModel glint = glint_;
      glint.alpha = {a.alpha, a.alpha};
      glint.log_density = a.log_density;
      glint.seed = replicate_seed(a.replicate);
      over_frame(RenderFlakes{glint, frame_.geometry, replicate_shift(a.replicate), margin_,
                              flakes_.plane()},
                 margin_);
      rendered_flakes_ = flakes;
    }
    const BlurKernel kernel(min(a.blur, frame_.max_blur));
    const int radius = kernel.radius();
    over_frame(Shade{a.paint, frame_.geometry, radius, flakes_.plane(), radiance_.plane()}, radius);
    device_.for_each_pixel(BlurRows{kernel, radiance_.plane(), blurred_.plane()}, frame_.width,
                           frame_.height + 2 * radius);
    over_frame(Expose{kernel, a.sensor, scramble(static_cast<std::uint32_t>(a.replicate)),
                      blurred_.plane(), images_[0].plane()});
  }

  Pyramid pyramid() {
    Pyramid images;
    for (int scale = 0; scale < bins_.scales; ++scale) {
      images.emplace_back(device_, frame_.width >> scale, frame_.height >> scale);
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
                                      slopes_[scale].plane(),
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
  GlintModel glint_;
  Frame frame_;
  int margin_;
  Image<Device> flakes_, radiance_, blurred_;
  std::optional<std::tuple<float, float, int>> rendered_flakes_;
  SparkleBins bins_{};
  Pyramid images_, slopes_, references_;
  typename Device::template Buffer<std::uint16_t> keys_;
  std::int64_t key_count_ = 0;
};

}  // namespace glintkit
