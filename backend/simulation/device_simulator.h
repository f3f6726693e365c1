// Sums photographs, real and simulated, in the Device's memory. Only the sums leave it.
#pragma once

#include "backend/simulation/device_camera.h"
#include "backend/simulation/summary_jobs.h"

namespace glintkit::detail {

template <class Device>
class DeviceSimulator final : public Simulator {
 public:
  DeviceSimulator(Device& device, LobeFor lobe_for, const Frame& frame)
      : device_(device), lobe_for_(std::move(lobe_for)), frame_(frame) {}

  void divide(const Zones& zones, const Appearance& reference) override {
    zones_ = zones;
    runs_ = copy_of(zones.runs);
    first_runs_ = copy_of(zones.first_runs);
    for (int scale = 0; scale < zones.scales(); ++scale) {
      const int level = Zones::level_of(scale);
      const int width = frame_.columns >> level, height = frame_.rows >> level;
      if (level == std::ssize(levels_)) {
        levels_.emplace_back(device_, width, height, frame_.channels, 1);
      }
      columns_.emplace_back(device_, width, height / zones.cell_sides[scale] * sum::count);
    }
    scale_ = std::make_unique<Image<Device>>(device_, frame_.columns, frame_.rows);
    over_frame(DrawReference{reference, frame_, zones.dark, scale_->plane()});
  }

  ZoneSums observe(std::span<const float> pixels, std::span<const float> used,
                   const Vec3<float>& white) override {
    const int channels = frame_.channels;
    const std::int64_t first = std::int64_t{frame_.window.y} * frame_.width + frame_.window.x;
    // Its margin is for the last pack, which reads three times as far past a row's end.
    Image<Device> given(device_, frame_.columns * channels, frame_.rows, 1);
    Image<Device> mask(device_, frame_.columns, frame_.rows);
    given.upload(device_, &pixels[first * channels], std::int64_t{frame_.width} * channels);
    mask.upload(device_, &used[first], frame_.width);
    const Channels image = levels_.front().channels();
    over_frame(Unpack{given.plane(), mask.plane(), white, image});
    return sums_of(1, [&](std::int64_t /*only*/) { return image; }).front();
  }

  std::vector<ZoneSums> simulate(std::span<const Appearance> batch) override {
    return sums_of(std::ssize(batch), [&](std::int64_t i) { return photograph(batch[i]); });
  }

  std::vector<float> render(const Appearance& appearance) override {
    const Channels image = photograph(appearance);
    std::vector<float> channel(std::int64_t{frame_.columns} * frame_.rows);
    std::vector<float> pixels(channel.size() * image.count);
    for (int c = 0; c < image.count; ++c) {
      device_.download_rows(channel.data(), image.at(0, 0, c), image.first.pitch, frame_.columns,
                            frame_.rows);
      for (std::size_t i = 0; i < channel.size(); ++i) {
        pixels[i * image.count + c] = channel[i];
      }
    }
    return pixels;
  }

 private:
  template <class T>
  using Buffer = typename Device::template Buffer<T>;

  template <class T>
  Buffer<T> copy_of(const std::vector<T>& items) {
    Buffer<T> copy = device_.template allocate<T>(std::ssize(items) + 1);
    device_.upload(copy.data(), items.data(), std::ssize(items));
    return copy;
  }

  template <class Job>
  void over_frame(const Job& job) {
    device_.for_each_pixel(job, frame_.columns, frame_.rows);
  }

  Channels photograph(const Appearance& appearance) {
    if (!camera_) {
      camera_ = std::make_unique<DeviceCamera<Device>>(device_, lobe_for_, frame_);
    }
    return camera_->photograph(appearance);
  }

  void add_up(const Channels& image, float* sums) {
    over_frame(Relate{image, levels_.front().channels(), scale_->plane(), zones_.dark});
    SumZones job{{}, zones_.count, runs_.data(), first_runs_.data(), sums};
    for (int scale = 0; scale < zones_.scales(); ++scale) {
      const int level = Zones::level_of(scale), side = zones_.cell_sides[scale];
      const int width = frame_.columns >> level, height = frame_.rows >> level;
      const Channels own = levels_[level].channels();
      if (level > 0) {
        device_.for_each_pixel(Halve{levels_[level - 1].channels(), own}, width, height);
      }
      job.columns[scale] = columns_[scale].plane();
      device_.for_each_pixel(
          SumColumns{own, width, height, side, 1 << (scale - level), job.columns[scale]}, width,
          height / side, side);
    }
    device_.for_each_pixel(job, sum::count, zones_.count * zones_.scales(), pack_padding);
  }

  template <class ImageAt>
  std::vector<ZoneSums> sums_of(std::int64_t images, ImageAt image_at) {
    const std::int64_t size = std::int64_t{sum::count} * zones_.count * zones_.scales();
    const Buffer<float> sums = device_.template allocate<float>(images * size);
    for (std::int64_t i = 0; i < images; ++i) {
      add_up(image_at(i), sums.data() + i * size);
    }
    ZoneSums all(images * size);
    device_.download(all.data(), sums.data(), images * size);
    std::vector<ZoneSums> each;
    for (auto first = all.begin(); first != all.end(); first += size) {
      each.emplace_back(first, first + size);
    }
    return each;
  }

  Device& device_;
  LobeFor lobe_for_;
  Frame frame_;
  std::unique_ptr<DeviceCamera<Device>> camera_;  // made when first needed
  Zones zones_{};
  Buffer<Zones::Run> runs_;
  Buffer<int> first_runs_;
  std::vector<ChannelImage<Device>> levels_;
  std::vector<Image<Device>> columns_;  // of each scale
  std::unique_ptr<Image<Device>> scale_;
};

}  // namespace glintkit::detail
