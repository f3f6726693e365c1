// The per-pixel steps from a paint and its texture to a simulated photograph.
#pragma once

#include "backend/simulation/frame.h"
#include "model/photograph/appearance.h"

namespace glintkit::detail {

/// A Gaussian along one axis, whose width may grow from the centre to the corners.
struct Gaussian {
  Channels from;
  Frame frame;
  Vec2<int> tap;         // from one tap to the next, in pixels
  float centre, corner;  // standard deviations, in taps

  template <class Real>
  GLINTKIT_INLINE Vec3<Real> at(int x, int y) const {
    const Real field = min(frame.field(frame.pixel<Real>(x, y)), 1.0F);
    // Of one weight to the one before.
    Real ratio = exp_minus(0.5F / square(centre + (corner - centre) * field));
    const Real ratio_step = square(ratio);
    Real weight = 1.0F, total = 0.5F;
    Vec3<Real> sum = from.read<Real>(x, y);
    for (int i = 1, last = gaussian_radius(max(centre, corner)); i <= last; ++i) {
      weight = weight * ratio;
      ratio = ratio * ratio_step;
      total = total + weight;
      sum = sum + (from.read<Real>(x - i * tap.x, y - i * tap.y) +
                   from.read<Real>(x + i * tap.x, y + i * tap.y)) *
                      weight;
    }
    return sum * (0.5F / total);
  }
};

struct Blur {
  Gaussian gaussian;
  Channels to;
  float share = 1;  // the rest is what `to` held

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const Vec3<Real> blurred = gaussian.at<Real>(x, y);
    to.write(x, y,
             share == 1 ? blurred : blurred * Real(share) + to.read<Real>(x, y) * Real(1 - share));
  }
};

/// Shades the paint under its blurred texture, and records it. The mean image is too smooth to need
/// the blur. If Process follows, this writes the square roots that it works on.
struct Expose {
  Appearance appearance;
  Frame frame;
  std::uint32_t noise_key;
  Channels texture, image;
  Tints<float> tints;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const Sensor& sensor = appearance.sensor;
    const TextureGains& gains = appearance.gains;
    const Vec2<Real> pixel = frame.pixel<Real>(x, y);
    const ShadedPaint<Real> shaded =
        appearance.paint.shaded(surface_point(appearance.geometry, pixel.x, pixel.y));
    const Real mean = shaded.mean_ndf;
    const Real ndf_gain = gains.sparkle * sqrt(mean) + gains.lobe * mean;
    const Real transmission = sensor.transmission(frame.field(pixel));
    const Vec3<Real> z = texture.read<Real>(x, y);
    const Bits<Real> site = pixel_number<Real>(x - frame.margin, y - frame.margin);
    const Vec3<Real> deviates = sensor.deviates<Real>(random_word(site, noise_key));

    const auto record = [&](int channel, Real other_lobes, Real ndf_weight, const Vec2<float>& tint,
                            Real deviate, float white) {
      const Real own = z.x + tint.x * z.y + tint.y * z.z;
      const Real light = other_lobes * max(1.0F + gains.others * own, 0.0F) +
                         ndf_weight * max(mean + ndf_gain * own, 0.0F);
      const Real value = sensor.record(light * transmission, deviate, white);
      store(image.at(x, y, channel), appearance.processing.is_off() ? value : sqrt(value));
    };
    const auto& [others, weight] = shaded.terms;
    record(0, others.x, weight.x, tints.red, deviates.x, sensor.white.x);
    if (image.count > 1) {
      record(1, others.y, weight.y, tints.green, deviates.y, sensor.white.y);
      record(2, others.z, weight.z, tints.blue, deviates.z, sensor.white.z);
    }
  }
};

/// Keeps one colour at each site of a Bayer mosaic, and interpolates the others bilinearly.
struct Demosaic {
  Channels from, to;
  float share;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const auto pair = [&](int dx, int dy) {
      return (from.read<Real>(x - dx, y - dy) + from.read<Real>(x + dx, y + dy)) * Real(0.5F);
    };
    const Vec3<Real> own = from.read<Real>(x, y), across = pair(1, 0), down = pair(0, 1);
    const Vec3<Real> diagonal = (pair(1, 1) + pair(1, -1)) * Real(0.5F);
    const Mask<Real> is_even = (Floor(ramp<Real>(x)).bits() & 1U) < 1U;
    const Real green = 0.5F * (across.y + down.y);
    const Vec3<Real> interpolated =
        y % 2 == 0
            ? select(is_even, Vec3<Real>{own.x, green, diagonal.z}, {across.x, own.y, down.z})
            : select(is_even, Vec3<Real>{down.x, own.y, across.z}, {diagonal.x, green, own.z});
    to.write(x, y, own + (interpolated - own) * Real(share));
  }
};

/// Changes the image in place. `columns` finishes the mean around each pixel.
struct Process {
  Processing processing;
  Gaussian columns;
  Channels image;
  Vec3<float> white;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const Vec3<Real> around = columns.at<Real>(x, y);
    const Vec3<Real> detail = image.read<Real>(x, y) - around;
    const Real lightness = luminance(detail);
    const Vec3<Real> root = around + grey(processing.kept(lightness)) +
                            (detail - grey(lightness)) * Real(1 - processing.chroma_smoothing);
    const auto linear = [](Real own, float most) { return min(square(max(own, 0.0F)), most); };
    image.write<Real>(x, y,
                      {linear(root.x, white.x), linear(root.y, white.y), linear(root.z, white.z)});
  }
};

}  // namespace glintkit::detail
