// What a camera does to an image, in order: its lens, its sensor, and its processing.
#pragma once

#include "model/math/random.h"
#include "model/microfacet/tint.h"

namespace glintkit::detail {

/// The taps on either side that a Gaussian of this standard deviation needs.
GLINTKIT_INLINE int gaussian_radius(float sigma) { return static_cast<int>(3.5F * sigma) + 1; }

/// A Gaussian core, whose width may grow towards the corners, and a skirt around it.
struct LensBlur {
  static constexpr float largest = 12;
  static constexpr float skirt_width = 3;  // over the core's

  float centre = 1, corner = 1;  // standard deviations, in pixels
  float skirt = 0;               // its share of the light

  bool operator==(const LensBlur&) const = default;
};

struct Sensor {
  float vignetting = 0;   // for the cos^4 law, the squared tangent of the corners' angle
  float shot_noise = 0;   // of luminance: variance per unit of signal
  float read_noise = 0;   // standard deviation in the dark
  float color_noise = 0;  // the noise in hue, over that in luminance
  float mosaic = 0;       // 1 if each site has one colour, and the others are interpolated
  /// What a camera's tone curve does beyond its file's encoding: a power, then a soft knee.
  float tone_contrast = 1, tone_shoulder = 0;
  Vec3<float> white{1, 1, 1};  // each channel clips at its own level

  bool operator==(const Sensor&) const = default;

  /// `field` is the squared distance from the image's centre, which is 1 at its corners.
  template <class Real>
  GLINTKIT_INLINE Real transmission(Real field) const {
    return 1.0F / square(1.0F + vignetting * field);
  }

  template <class Real>
  GLINTKIT_INLINE Real respond(Real signal, float own_white) const {
    if (tone_contrast != 1 || tone_shoulder != 0) {
      const Real power = exp2(tone_contrast * log2(max(signal, 1e-12F)));
      signal = power * (1 + tone_shoulder) / (1.0F + tone_shoulder * power);
    }
    return clamp(signal, 0.0F, own_white);
  }

  template <class Real>
  GLINTKIT_INLINE Real noise(Real signal) const {
    return sqrt(shot_noise * signal + square(read_noise));
  }

  /// A pixel's noise in each channel. Its luminance is a standard normal deviate.
  template <class Real>
  GLINTKIT_INLINE Vec3<Real> deviates(Bits<Real> word) const {
    const auto normal = [](Bits<Real> own) { return normal_quantile(signed_fraction<Real>(own)); };
    const Real shared = normal(word);
    if (color_noise == 0) {
      return grey(shared);
    }
    const Real red = color_noise * normal(word * 0x297A2D39U);
    const Real blue = color_noise * normal(word * 0x846CA68BU);
    const Real green =
        red * (-red_luminance / green_luminance) - blue * (blue_luminance / green_luminance);
    return {shared + red, shared + green, shared + blue};
  }

  template <class Real>
  GLINTKIT_INLINE Real record(Real signal, Real deviate, float own_white) const {
    const Real deviation = noise(signal);
    // Counts of electrons are skewed, which would otherwise pass for faint sparkle.
    const Real skew = square(shot_noise) / 6 * signal / (square(deviation) + 1e-30F);
    return respond(signal + deviation * deviate + skew * (square(deviate) - 1.0F), own_white);
  }
};

/// What a phone does for a display. It works on the square roots of the channels, and on their
/// detail: how far a pixel is from a Gaussian mean of those around it.
struct Processing {
  static constexpr float largest_radius = 2.2F;

  float radius = 1;            // of that Gaussian, in pixels
  float sharpening = 0;        // an unsharp mask's amount; negative smooths
  float denoising = 0;         // detail in lightness that is fainter than this is cut
  float chroma_smoothing = 0;  // the share of the detail in colour that is lost

  bool operator==(const Processing&) const = default;

  GLINTKIT_INLINE bool is_off() const {
    return sharpening == 0 && denoising == 0 && chroma_smoothing == 0;
  }

  /// The detail in lightness, afterwards.
  template <class Real>
  GLINTKIT_INLINE Real kept(Real detail) const {
    const Real power = square(detail);
    return detail * (1 + sharpening) * power / (power + (square(denoising) + 1e-20F));
  }
};

}  // namespace glintkit::detail
