#include "host/fit/photograph/luminance.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "backend/support/errors.h"
#include "backend/support/threads.h"

namespace glintkit::detail {
namespace {

constexpr std::int64_t grain = 1 << 17;
constexpr std::int64_t least_pixels = 4096;

/// Pixels are counted by level, in steps of about 1%: the bin is the float's top bits.
constexpr int bin_shift = 17;
constexpr int bins = 1 << (31 - bin_shift);

std::uint32_t bin_of(float value) { return same_bits<std::uint32_t>(abs(value)) >> bin_shift; }
float level_of(std::uint32_t bin) { return as_float(bin << bin_shift); }

/// Calls visit(rgb, index) for those of a range of pixels that are neither masked nor infinite.
template <class Visit>
void each_pixel(const Photograph& photograph, std::int64_t first, std::int64_t count, Visit visit) {
  for (std::int64_t i = first; i < first + count; ++i) {
    const Vec3<float> rgb = rgb_at(photograph, i);
    if ((photograph.mask.empty() || photograph.mask[i] != 0) && taint(rgb) == 0) {
      visit(rgb, i);
    }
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
float lowered_to_plateau(float ceiling, const std::vector<std::int64_t>& by_brightest,
                         std::int64_t pixels, std::int64_t& hot_pixels) {
  std::int64_t above = 0;
  std::uint32_t bin = bin_of(ceiling);
  for (; bin > 0 && above <= pixels / 1000; --bin) {
    if (by_brightest[bin] > 20 * above + pixels / 2000) {
      hot_pixels = above;
      return std::min(ceiling, level_of(bin + 1));
    }
    above += by_brightest[bin];
  }
  // Nor must a few hot pixels in a float image set the scale.
  return std::min(ceiling, 16 * level_of(bin + 1));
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
  Luminance result{.pixels = std::vector<float>(size, NAN),
                   .masked_pixels = std::ranges::count(photograph.mask, 0)};
  const std::int64_t used = size - result.masked_pixels;
  require(used >= least_pixels, "the mask and region leave ", used, " pixels, but a fit needs ",
          least_pixels);
  const std::array levels =
      clipping_levels(photograph.pixels, photograph.channels, photograph.mask);
  const Vec3<float> gains = clipping_gains(levels, photograph.channels);
  std::mutex mutex;
  const std::int64_t share = std::max(grain, size / thread_count() + 1);
  std::vector<std::int64_t> by_brightest(bins);
  float ceiling = 0;
  parallel_for(size, share, [&](std::int64_t first, std::int64_t count) {
    std::vector<std::int64_t> own(bins);
    float highest = 0;
    each_pixel(photograph, first, count, [&](const Vec3<float>& rgb, std::int64_t /*index*/) {
      const float brightest = std::max({rgb.x * gains.x, rgb.y * gains.y, rgb.z * gains.z, 0.0F});
      highest = std::max(highest, brightest);
      ++own[bin_of(brightest)];
    });
    const std::scoped_lock lock(mutex);
    ceiling = std::max(ceiling, highest);
    std::ranges::transform(by_brightest, own, by_brightest.begin(), std::plus<>());
  });
  result.non_finite_pixels = used - std::reduce(by_brightest.begin(), by_brightest.end());
  require(result.non_finite_pixels < used / 2, "most of the photograph is NaN or infinite");
  require(by_brightest[0] < used - used / 1000, "the photograph is black");
  // An even image's brightest pixels are many, and yet not clipped.
  const bool is_even =
      std::isinf(std::ranges::min(levels)) &&
      std::reduce(by_brightest.begin() + bin_of(ceiling / 2), by_brightest.end()) > used / 2;
  ceiling =
      is_even ? 2 * ceiling : lowered_to_plateau(ceiling, by_brightest, used, result.hot_pixels);
  result.channel_whites =
      Vec3<float>{1 / gains.x, 1 / gains.y, 1 / gains.z} * (ceiling * clip_margin);
  result.white = luminance(result.channel_whites);

  std::atomic<std::int64_t> whites = 0;
  parallel_for(size, grain, [&](std::int64_t first, std::int64_t count) {
    std::int64_t own = 0;
    each_pixel(photograph, first, count, [&](const Vec3<float>& rgb, std::int64_t i) {
      const Vec3<float> kept = result.clipped(rgb);
      const bool is_white = kept == result.channel_whites;
      result.pixels[i] = is_white ? result.white : luminance(kept);
      own += is_white ? 1 : 0;
    });
    whites += own;
  });
  require(whites < used / 2, (200 * whites / used + 1) / 2,
          "% of the photograph is at its brightest level: it is uniform or mostly clipped. "
          "Photograph it with a shorter exposure");
  return result;
}

}  // namespace glintkit::detail
