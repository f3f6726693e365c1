// Images that a render reads.
#pragma once

#include "backend/backend.h"

namespace glintkit {

/// Copies share one image, which goes to each GPU once.
class Texture {
 public:
  /// `values` is (height, width) or (height, width, 3), in C order, and finite.
  Texture(const Shape& shape, std::span<const float> values);

  int channels() const { return static_cast<int>(view_.channels); }
  float least() const { return least_; }
  float greatest() const { return greatest_; }
  TextureView view(Backend& backend) const;

 private:
  TextureView view_;
  float least_, greatest_;
  std::shared_ptr<const Table> texels_;

  friend class Environment;
  Texture() = default;
};

/// A latitude-longitude map of radiance, with what it takes to draw lights from it.
class Environment {
 public:
  /// `values` is (height, width, 3). Negative ones count as zero.
  Environment(const Shape& shape, std::span<const float> values);

  EnvironmentView view(Backend& backend, float turns, float intensity) const;

 private:
  Texture map_, density_;
  std::shared_ptr<const Table> sums_;
};

/// Throws if no texture or render may have this size, so that a reader can refuse before it reads.
void check_image_size(std::int64_t width, std::int64_t height);

}  // namespace glintkit
