// What a camera does to an image: Gaussian blur, noise, and clipping at black and white.
#pragma once

#include "model/random.h"

namespace glintkit {

class BlurKernel {
 public:
  static constexpr float largest_sigma = 12;

  GLINTKIT_INLINE static int radius_for(float sigma) { return static_cast<int>(3.5F * sigma) + 1; }

  GLINTKIT_INLINE explicit BlurKernel(float sigma) : radius_(radius_for(sigma)) {
    float sum = weights_[0] = 1;
    for (int i = 1; i <= radius_; ++i) {
      weights_[i] = exp_minus(0.5F * square(static_cast<float>(i) / sigma));
      sum += 2 * weights_[i];
    }
    for (int i = 0; i <= radius_; ++i) {
      weights_[i] /= sum;
    }
  }

  GLINTKIT_INLINE int radius() const { return radius_; }

  /// Along one axis, whose neighbours are `step` floats apart.
  template <class Real>
  GLINTKIT_INLINE Real apply(const float* centre, std::int64_t step) const {
    Real sum = weights_[0] * load<Real>(centre);
    for (int i = 1; i <= radius_; ++i) {
      sum = sum + weights_[i] * (load<Real>(centre - i * step) + load<Real>(centre + i * step));
    }
    return sum;
  }

 private:
  int radius_;
  float weights_[static_cast<int>(3.5F * largest_sigma) + 2] = {};
};

struct Sensor {
  float shot_noise;  // variance per unit of signal
  float read_noise;  // standard deviation in the dark
  float white;

  template <class Real>
  GLINTKIT_INLINE Real record(Real signal, Bits<Real> random) const {
    const Real deviation = sqrt(shot_noise * signal + square(read_noise));
    return clamp(signal + deviation * normal_quantile(signed_fraction<Real>(random)), 0.0F, white);
  }
};

}  // namespace glintkit
