#include "host/fit/summary/summary.h"

namespace glintkit::detail {
namespace {

using Kind = Statistic::Kind;
using Sums = Eigen::Array<double, sum::count, 1>;

constexpr double least_mean_pixels = 8, least_texture_pixels = 48;
/// At coarser scales the bands are near enough normal, and have few pixels.
constexpr int shaped_scales = 4, colored_scales = 4;

class SumTable {
 public:
  SumTable(const ZoneSums& sums, int rings) : sums_(sums), rings_(rings) {}

  /// In one sector, or in all of them for -1.
  Sums over(int scale, int first_ring, int end_ring, int sector = -1) const {
    Sums total = Sums::Zero();
    for (int zone = first_ring * Rings::sectors; zone < end_ring * Rings::sectors; ++zone) {
      if (sector < 0 || zone % Rings::sectors == sector) {
        const std::size_t index = scale * rings_ * Rings::sectors + zone;
        total += Eigen::Array<float, sum::count, 1>(&sums_[index * sum::count]).cast<double>();
      }
    }
    return total;
  }

 private:
  const ZoneSums& sums_;
  int rings_;
};

double value_of(const Statistic& s, const SumTable& table) {
  const auto means = [&](int sector, int scale) -> Sums {
    const Sums sums = table.over(scale, s.first_ring, s.end_ring, sector);
    return sums / sums[sum::pixels];
  };
  const auto size = [](double band) { return std::log(band + Summary::least_band); };
  const auto contrast = [&](const Sums& own) { return size(2 * square(own[sum::root_band])); };
  const Sums mean = means(-1, s.scale);
  const double power = mean[sum::square_band] + square(Summary::least_band);
  switch (s.kind) {
    case Kind::brightness:
      return 2 * std::log(mean[sum::lightness]);
    case Kind::sector:
      return 2 * std::log(means(s.part, s.scale)[sum::lightness] / mean[sum::lightness]);
    case Kind::hue:
      return 2 * mean[sum::redness + s.part] / mean[sum::lightness];
    case Kind::contrast:
      return contrast(mean);
    case Kind::spectrum:
      return contrast(mean) - contrast(means(-1, s.scale - 1));
    case Kind::amplitude:
      return size(mean[sum::band]);
    case Kind::tails:
      return size(std::sqrt(mean[sum::square_band])) - size(mean[sum::band]);
    case Kind::skew:
      return mean[sum::signed_band] / power;
    case Kind::power:
      return size(std::sqrt(mean[sum::linear_power]) / 2);
    case Kind::direction:
      return (s.part == 0 ? mean[sum::across_squared] - mean[sum::down_squared]
                          : 2 * mean[sum::across_by_down]) /
             (mean[sum::across_squared] + mean[sum::down_squared] + square(Summary::least_band));
    case Kind::color_contrast:
      return size(mean[sum::red_band + s.part]);
    case Kind::color_share:
      return size(mean[sum::red_band + s.part]) - size(mean[sum::band]);
    default:
      return mean[sum::red_by_band + s.part] / power;
  }
}

}  // namespace

Summary::Summary(const Rings& rings, int channels, const ZoneSums& photograph,
                 const ZoneSums& smallest)
    : rings_(rings.count()) {
  const SumTable given(photograph, rings_), drawn(smallest, rings_);
  const auto scarcer = [&](int scale, int first, int end, int sector = -1) {
    return min(given.over(scale, first, end, sector)[sum::pixels],
               drawn.over(scale, first, end, sector)[sum::pixels]);
  };
  // Joins rings, from the highlight outwards, into groups that each hold at least `least` pixels
  // and a share of all. The share doubles from one group to the next, up to `last_share`.
  const auto each_group = [&](int scale, double least, double share, double last_share,
                              auto visit) {
    const double all = scarcer(scale, 0, rings_);
    for (int first = 0, end = 1; end <= rings_; ++end) {
      const bool is_full = scarcer(scale, first, end) >= max(least, end < rings_ ? share * all : 0);
      if (is_full && (end == rings_ || scarcer(scale, end, rings_) >= max(least, all / 50))) {
        visit([&](Kind kind, int part = 0) {
          const int sector = kind == Kind::sector ? part : -1;
          if (scarcer(scale, first, end, sector) >= least_mean_pixels) {
            statistics_.push_back({kind, scale, first, end, part,
                                   given.over(scale, first, end, sector)[sum::pixels]});
          }
        });
        first = end;
        share = min(2 * share, last_share);
      }
    }
  };
  const int hues = channels == 3 ? 2 : 0;
  // A grey image that was saved as RGB has no texture in colour, not even noise.
  const Sums whole = given.over(0, 0, rings_);
  const bool has_color_texture =
      whole[sum::red_band] + whole[sum::yellow_band] > least_band * whole[sum::band];
  each_group(Rings::mean_scale, least_mean_pixels, 0, 0, [&](auto add) {
    add(Kind::brightness);
    for (int hue = 0; hue < hues; ++hue) {
      add(Kind::hue, hue);
    }
  });
  each_group(Rings::mean_scale, Rings::sectors * least_mean_pixels, 1 / 80.0, 1 / 3.0,
             [&](auto add) {
               for (int sector = 0; sector < Rings::sectors; ++sector) {
                 add(Kind::sector, sector);
               }
             });
  for (int scale = 0; scale < rings.scales(); ++scale) {
    each_group(scale, least_texture_pixels, 1, 1, [&](auto add) {
      add(Kind::direction, 0);
      add(Kind::direction, 1);
    });
    each_group(scale, least_texture_pixels, 1 / 100.0, 1 / 8.0, [&](auto add) {
      add(Kind::contrast);
      add(Kind::amplitude);
      add(Kind::power);
      if (scale > 0) {
        add(Kind::spectrum);
      }
      if (scale < shaped_scales) {
        add(Kind::tails);
        add(Kind::skew);
      }
      for (int hue = 0; hue < hues && has_color_texture && scale < colored_scales; ++hue) {
        add(Kind::color_contrast, hue);
        add(Kind::color_share, hue);
        add(Kind::sparkle_hue, hue);
      }
    });
  }
  // Each kind's profile across the rings is then one run.
  std::ranges::stable_sort(statistics_, {},
                           [](const Statistic& s) { return std::tuple(s.kind, s.scale, s.part); });
}

Eigen::VectorXd Summary::measure(const ZoneSums& sums) const {
  const SumTable table(sums, rings_);
  Eigen::VectorXd values(std::ssize(statistics_));
  std::ranges::transform(statistics_, values.begin(),
                         [&](const Statistic& statistic) { return value_of(statistic, table); });
  return values;
}

}  // namespace glintkit::detail
