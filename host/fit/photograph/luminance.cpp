#include "host/fit/photograph/luminance.h"

#include <algorithm>
#include <mutex>

#include "backend/support/errors.h"
#include "backend/support/threads.h"
#include "host/capture/clipping.h"

namespace glintkit::detail {
namespace {

constexpr std::int64_t grain = 1 << 17;
constexpr std::int64_t least_pixels = 4096;

/// Pixel counts by luminance, in steps of about 1%: the bin is the float's top bits.
struct LevelCounts {
  static constexpr int shift = 17;
  static constexpr int bins = 1 << (31 - shift);
  std::vector<std::int64_t> clipped = std::vector<std::int64_t>(bins);
  std::vector<std::int64_t> unclipped = std::vector<std::int64_t>(bins);

  static std::uint32_t bin_of(float value) { return same_bits<std::uint32_t>(abs(value)) >> shift; }
  static float level_of(std::uint32_t bin) { return as_float(bin << shift); }
};

/// Calls visit(luminance, brightest channel, index) for a range of pixels. Negative values are
/// black, and both numbers are NaN for a pixel that is masked or not finite.
template <class Visit>
void each_pixel(const Photograph& photograph, const Vec3<float>& gains, std::int64_t first,
                std::int64_t count, Visit visit) {
  const int step = photograph.channels == 3 ? 1 : 0;
  for (std::int64_t i = first; i < first + count; ++i) {
    const float* red = &photograph.pixels[i * photograph.channels];
    const Vec3<float> rgb{red[0], red[step], red[step + step]};
    const float luminance =
        luminance_weights[0] * rgb.x + luminance_weights[1] * rgb.y + luminance_weights[2] * rgb.z;
    const float bad = photograph.mask.empty() || photograph.mask[i] != 0 ? taint(rgb) : NAN;
    visit(std::max(luminance, 0.0F) + bad,
          std::max({rgb.x * gains.x, rgb.y * gains.y, rgb.z * gains.z}) + bad, i);
  }
}

/// A white balance leaves each channel clipping at its own level. These bring those to the highest.
Vec3<float> clipping_gains(const std::array<float, 3>& levels, int channels) {
  float highest = 0;
  for (const float level : levels) {
    highest = std::isfinite(level) ? std::max(highest, level) : highest;
  }
  const auto gain = [&](int c) { return channels == 3 ? max(highest / levels[c], 1.0F) : 1; };
  return {gain(0), gain(1), gain(2)};
}

/// Where a crowd of pixels shares one level and only a few are brighter, the sensor clips there,
/// and the few are hot.
void lower_to_plateau(const std::vector<std::int64_t>& by_brightest, std::int64_t pixels,
                      Luminance& result) {
  std::int64_t above = 0;
  for (std::uint32_t bin = LevelCounts::bin_of(result.ceiling); bin > 0 && above <= pixels / 1000;
       --bin) {
    if (by_brightest[bin] > 20 * above + pixels / 2000) {
      result.ceiling = std::min(result.ceiling, LevelCounts::level_of(bin + 1));
      result.hot_pixels = above;
      return;
    }
    above += by_brightest[bin];
  }
}

/// A coloured pixel loses a channel before its luminance reaches the ceiling. White is the level
/// that best divides pixels with a clipped channel from those without.
float find_white(const LevelCounts& counts, float ceiling, std::int64_t pixels) {
  std::uint32_t white = LevelCounts::bin_of(ceiling * clip_margin);
  std::uint32_t brightest_bulk = 0;
  std::int64_t advantage = 0;
  std::int64_t best = 0;
  std::int64_t above = 0;
  for (std::uint32_t bin = LevelCounts::bin_of(ceiling); bin > 0; --bin) {
    advantage += counts.clipped[bin] - counts.unclipped[bin];
    if (advantage > best) {
      best = advantage;
      white = std::min(white, bin);
    }
    above += counts.clipped[bin] + counts.unclipped[bin];
    brightest_bulk = above > pixels / 1000 ? std::max(brightest_bulk, bin) : brightest_bulk;
  }
  // A few hot pixels in a float image must not set the scale.
  return std::min(LevelCounts::level_of(white), 16 * LevelCounts::level_of(brightest_bulk));
}

}  // namespace

Luminance luminance_of(const Photograph& photograph) {
  check_photograph_size(photograph.rig.width, photograph.rig.height);
  const std::int64_t size = std::int64_t{photograph.rig.width} * photograph.rig.height;
  require((photograph.channels == 1 || photograph.channels == 3) &&
              std::ssize(photograph.pixels) == size * photograph.channels,
          "a photograph has one or three values for each pixel");
  require(photograph.mask.empty() || std::ssize(photograph.mask) == size,
          "a mask has one value for each pixel");
  Luminance result{std::vector<float>(size), 0, 0, 0, std::ranges::count(photograph.mask, 0), 0, 0};
  const std::int64_t used = size - result.masked_pixels;
  require(used >= least_pixels, "the mask and region leave ", used, " pixels, but a fit needs ",
          least_pixels);
  const std::array levels =
      clipping_levels(photograph.pixels, photograph.channels, photograph.mask);
  const Vec3<float> gains = clipping_gains(levels, photograph.channels);
  std::mutex mutex;
  const std::int64_t share = std::max(grain, size / thread_count() + 1);
  std::vector<std::int64_t> by_brightest(LevelCounts::bins);
  parallel_for(size, share, [&](std::int64_t first, std::int64_t count) {
    std::vector<std::int64_t> own(LevelCounts::bins);
    float ceiling = 0;
    each_pixel(photograph, gains, first, count, [&](float, float brightest, std::int64_t) {
      if (!std::isnan(brightest)) {
        ceiling = std::max(ceiling, brightest);
        ++own[LevelCounts::bin_of(std::max(brightest, 0.0F))];
      }
    });
    const std::scoped_lock lock(mutex);
    result.ceiling = std::max(result.ceiling, ceiling);
    std::ranges::transform(by_brightest, own, by_brightest.begin(), std::plus<>());
  });
  result.non_finite_pixels = used - std::reduce(by_brightest.begin(), by_brightest.end());
  require(result.non_finite_pixels < used / 2, "most of the photograph is NaN or infinite");
  // An even image's brightest pixels are many, and yet not clipped.
  const auto half_as_bright = by_brightest.begin() + LevelCounts::bin_of(result.ceiling / 2);
  if (std::isinf(std::ranges::min(levels)) &&
      std::reduce(half_as_bright, by_brightest.end()) > used / 2) {
    result.ceiling *= 2;
  } else {
    lower_to_plateau(by_brightest, used, result);
  }

  const float clipped_from = result.ceiling * clip_margin;
  LevelCounts counts;
  parallel_for(size, share, [&](std::int64_t first, std::int64_t count) {
    LevelCounts own;
    each_pixel(photograph, gains, first, count,
               [&](float luminance, float brightest, std::int64_t) {
                 if (!std::isnan(luminance)) {
                   ++(brightest >= clipped_from ? own.clipped
                                                : own.unclipped)[LevelCounts::bin_of(luminance)];
                 }
               });
    const std::scoped_lock lock(mutex);
    std::ranges::transform(counts.clipped, own.clipped, counts.clipped.begin(), std::plus<>());
    std::ranges::transform(counts.unclipped, own.unclipped, counts.unclipped.begin(),
                           std::plus<>());
  });
  result.white = find_white(counts, result.ceiling, used);
  require(result.white > 0, "the photograph is black");

  parallel_for(size, grain, [&](std::int64_t first, std::int64_t count) {
    std::int64_t clipped = 0;
    each_pixel(photograph, gains, first, count,
               [&](float luminance, float brightest, std::int64_t i) {
                 const bool at_white = brightest >= clipped_from || luminance >= result.white;
                 result.pixels[i] = at_white ? result.white : luminance;
                 clipped += at_white ? 1 : 0;
               });
    const std::scoped_lock lock(mutex);
    result.clipped_fraction += static_cast<double>(clipped);
  });
  result.clipped_fraction /= static_cast<double>(used);
  require(result.clipped_fraction < 0.5, std::lround(100 * result.clipped_fraction),
          "% of the photograph is at its brightest level: it is uniform or mostly clipped. "
          "Photograph it with a shorter exposure");
  return result;
}

}  // namespace glintkit::detail
