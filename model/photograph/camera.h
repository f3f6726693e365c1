// What a camera does to an image: fall-off, blur, noise, a tone curve, and clipping.
#pragma once

#include "model/math/random.h"

namespace glintkit::detail {

/// `field` is the squared distance from the image's centre, which is 1 at its corners.
struct Lens {
  static constexpr float largest_blur = 12;

  float blur = 1;         // the Gaussian's standard deviation at the centre, in pixels
  float corner_blur = 1;  // and at the corners
  float vignetting = 0;   // for the cos^4 law, the squared tangent of the corners' angle

  bool operator==(const Lens&) const = default;

  GLINTKIT_INLINE static int radius_for(float sigma) { return static_cast<int>(3.5F * sigma) + 1; }
  GLINTKIT_INLINE int radius() const { return radius_for(max(blur, corner_blur)); }

  template <class Real>
  GLINTKIT_INLINE Real transmission(Real field) const {
    return 1.0F / square(1.0F + vignetting * field);
  }

  /// Along one axis, whose neighbours are `step` floats apart.
  template <class Real>
  GLINTKIT_INLINE Real blurred(const float* centre, std::int64_t step, Real field) const {
    const Real sigma = blur + (corner_blur - blur) * min(field, 1.0F);
    Real ratio = exp_minus(0.5F / square(sigma));  // of one weight to the one before
    const Real ratio_step = square(ratio);
    Real weight = 1.0F;
    Real total = 0.5F;
    Real sum = load<Real>(centre);
    for (int i = 1, last = radius(); i <= last; ++i) {
      weight = weight * ratio;
      ratio = ratio * ratio_step;
      total = total + weight;
      sum = sum + weight * (load<Real>(centre - i * step) + load<Real>(centre + i * step));
    }
    return 0.5F * sum / total;
  }
};

struct Sensor {
  float shot_noise = 0;  // variance per unit of signal
  float read_noise = 0;  // standard deviation in the dark
  float white = 1;
  /// What a camera's tone curve does beyond its file's encoding: a power, then a soft knee.
  float tone_contrast = 1;
  float tone_shoulder = 0;
  bool is_demosaiced = false;

  bool operator==(const Sensor&) const = default;

  template <class Real>
  GLINTKIT_INLINE Real respond(Real signal) const {
    if (tone_contrast != 1 || tone_shoulder != 0) {
      const Real power = exp2(tone_contrast * log2(max(signal, 1e-12F)));
      signal = power * (1 + tone_shoulder) / (1.0F + tone_shoulder * power);
    }
    return clamp(signal, 0.0F, white);
  }

  template <class Real>
  GLINTKIT_INLINE Real noise(Real signal) const {
    return sqrt(shot_noise * signal + square(read_noise));
  }

  /// A pixel's noise, with a variance of 1 on average. `pixel` is x + 2^16 y. Bilinear demosaicing
  /// shares noise among neighbours, which would otherwise pass for faint sparkle.
  template <class Real>
  GLINTKIT_INLINE Real deviate(Bits<Real> pixel, std::uint32_t key) const {
    const auto own = [key](Bits<Real> site) {
      return normal_quantile(signed_fraction<Real>(random_word(site, key)));
    };
    if (!is_demosaiced) {
      return own(pixel);
    }
    constexpr float of_green = 1.17F, of_others = 0.36F;  // in luminance, after white balance
    Real sum = 0.0F;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        const Bits<Real> site = pixel + static_cast<std::uint32_t>(dx + dy * 65536);
        const int steps = dx * dx + dy * dy;
        const float green = steps == 0 ? 1 : steps == 1 ? 0.25F : 0;
        const Mask<Real> is_green = ((site + (site >> 16U)) & 1U) < 1U;
        sum = sum + own(site) * select(is_green, Real(of_green * green),
                                       of_others / static_cast<float>(1 << steps));
      }
    }
    return sum;
  }

  template <class Real>
  GLINTKIT_INLINE Real record(Real signal, Real deviate) const {
    const Real deviation = noise(signal);
    // Counts of electrons are skewed, which would otherwise pass for faint sparkle.
    const Real skew = square(shot_noise) / 6 * signal / (square(deviation) + 1e-30F);
    return respond(signal + deviation * deviate + skew * (square(deviate) - 1.0F));
  }
};

}  // namespace glintkit::detail
