#include "host/render/lamps.h"

#include <algorithm>
#include <cmath>

#include "model/microfacet/tint.h"

namespace glintkit::detail {

namespace {

constexpr int rows = 64, columns = 2 * rows;
constexpr float bin_radians = pi / rows;
/// The radii that a lamp is tried at. A wider lamp would sparkle too faintly to be worth its cost.
constexpr auto radii_deg = std::to_array<float>({2, 4, 6, 9, 13, 18, 25});
/// Only this many of the brightest bins, and a lattice of the others, are tried as a lamp's middle.
constexpr std::size_t brightest_tried = 64;
constexpr std::size_t lattice_step = 13;

/// A patch of the sky, whose light has not yet gone to a lamp.
struct Bin {
  Vec3<float> direction;
  float solid_angle;
  Vec3<float> radiance;
  float excess;  // the luminance above the map's median
};

float luminance(const Vec3<float>& rgb) {
  return dot(rgb, Vec3<float>{red_luminance, green_luminance, blue_luminance});
}

/// Calls `visit(texel, share)` for the texels of an axis that lie in one of its `bins`.
template <class Visit>
void each_overlap(int bin, int bins, int texels, Visit visit) {
  const double from = 1.0 * bin * texels / bins, to = (bin + 1.0) * texels / bins;
  for (auto texel = static_cast<std::int64_t>(from); static_cast<double>(texel) < to; ++texel) {
    const auto start = static_cast<double>(texel);
    visit(texel, static_cast<float>((min(start + 1, to) - max(start, from)) / (to - from)));
  }
}

std::vector<Bin> binned(std::span<const float> rgb, int width, int height) {
  std::vector<Bin> bins;
  std::vector<float> levels;
  for (int row = 0; row < rows; ++row) {
    const Vec2<float> down = on_unit_circle((static_cast<float>(row) + 0.5F) / columns);
    for (int column = 0; column < columns; ++column) {
      const Vec2<float> around =
          on_unit_circle((static_cast<float>(column) + 0.5F) / columns - 0.5F);
      Vec3<float> radiance{};
      each_overlap(row, rows, height, [&](std::int64_t y, float y_share) {
        each_overlap(column, columns, width, [&](std::int64_t x, float x_share) {
          const float* texel = &rgb[3 * (y * width + x)];
          radiance = radiance + Vec3<float>{texel[0], texel[1], texel[2]} * (y_share * x_share);
        });
      });
      bins.push_back({{down.y * around.y, down.x, -down.y * around.x},
                      down.y * square(bin_radians),
                      radiance,
                      levels.emplace_back(luminance(radiance))});
    }
  }
  const auto median = levels.begin() + std::ssize(levels) / 2;
  std::ranges::nth_element(levels, median);
  for (Bin& bin : bins) {
    bin.excess = max(bin.excess - *median, 0.0F);
  }
  return bins;
}

struct Disc {
  Vec3<float> middle;
  float cosine;  // of its radius
};

/// The disc whose mean takes the most from the sum of the excess's squares.
Disc best_disc(const std::vector<Bin>& bins) {
  std::vector<Bin> bright = bins;
  std::erase_if(bright, [](const Bin& bin) { return bin.excess == 0; });
  std::ranges::stable_sort(bright, std::greater{}, &Bin::excess);
  std::array<float, radii_deg.size()> cosines{};
  std::ranges::transform(radii_deg, cosines.begin(),
                         [](float radius) { return std::cos(radius * (pi / 180)); });
  Disc best{{}, 1};
  double best_score = 0;
  for (std::size_t n = 0; n < bright.size(); n += n < brightest_tried ? 1 : lattice_step) {
    std::array<double, radii_deg.size()> powers{};
    for (const Bin& bin : bright) {
      const float cosine = dot(bin.direction, bright[n].direction);
      for (std::size_t size = 0; size < cosines.size() && cosine > cosines.back(); ++size) {
        powers[size] += cosine > cosines[size] ? bin.excess * bin.solid_angle : 0;
      }
    }
    for (std::size_t size = 0; size < cosines.size(); ++size) {
      if (const double score = square(powers[size]) / (1 - cosines[size]); score > best_score) {
        best_score = score;
        best = {bright[n].direction, cosines[size]};
      }
    }
  }
  return best;
}

/// Moves the disc's excess into a lamp. Sparkle's variance follows the integral of the radiance's
/// square, and the lamp has the size that keeps it.
RoundLamp take_lamp(std::vector<Bin>& bins, const Disc& disc) {
  Vec3<float> power{}, direction{};
  double squares = 0;
  for (Bin& bin : bins) {
    if (bin.excess > 0 && dot(bin.direction, disc.middle) > disc.cosine) {
      const Vec3<float> taken = bin.radiance * (bin.excess / luminance(bin.radiance));
      power = power + taken * bin.solid_angle;
      direction = direction + bin.direction * (bin.excess * bin.solid_angle);
      squares += square(double{bin.excess}) * bin.solid_angle;
      bin.radiance = bin.radiance - taken;
      bin.excess = 0;
    }
  }
  const auto depth = static_cast<float>(square(double{luminance(power)}) / squares / (2 * pi));
  return {normalize(direction * (1 / luminance(power))), std::acos(1 - depth) * (180 / pi),
          power * (1 - depth / 2)};
}

std::array<Vec3<float>, 9> harmonics_of(const std::vector<Bin>& bins) {
  // Of each polynomial, over the sphere.
  constexpr float mean_squares[] = {1,         1 / 3.0F,  1 / 3.0F,  1 / 3.0F, 1 / 15.0F,
                                    1 / 15.0F, 1 / 15.0F, 4 / 15.0F, 4 / 5.0F};
  std::array<Vec3<float>, 9> sums{};
  for (const Bin& bin : bins) {
    const auto [x, y, z] = bin.direction;
    const float basis[] = {1, x, y, z, x * y, y * z, z * x, x * x - y * y, 3 * z * z - 1};
    for (std::size_t n = 0; n < sums.size(); ++n) {
      sums[n] = sums[n] + bin.radiance * (basis[n] * bin.solid_angle / (4 * pi * mean_squares[n]));
    }
  }
  return sums;
}

}  // namespace

LampsAndAmbient lamps_and_ambient(std::span<const float> rgb, int width, int height, int count) {
  std::vector<Bin> bins = binned(rgb, width, height);
  std::vector<RoundLamp> lamps;
  while (std::ssize(lamps) < count) {
    const Disc disc = best_disc(bins);
    if (disc.cosine == 1) {
      break;
    }
    lamps.push_back(take_lamp(bins, disc));
  }
  return {lamps, harmonics_of(bins)};
}

}  // namespace glintkit::detail
