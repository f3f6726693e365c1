#include "host/fit/photograph/specks.h"

#include <bit>
#include <map>
#include <optional>

namespace glintkit::detail {
namespace {

constexpr int zones = 64;  // rings about the highlight

/// The steps ahead and back to where the image crosses `level`. A side that leaves the image
/// mirrors the other, and one that runs past `limit` is infinite.
Point chord(const PyramidLevel& image, Point from, Point step, float level, float limit) {
  const auto reach = [&](float way) {
    float before = image.at(from) - level;
    for (int i = 1; i <= static_cast<int>(limit); ++i) {
      const float now = image.at(moved(from, step, way * static_cast<float>(i))) - level;
      if (!(now * before > 0)) {
        return static_cast<float>(i) + now / (before - now);
      }
      before = now;
    }
    return INFINITY;
  };
  const Point ends{reach(1), reach(-1)};
  return {std::isnan(ends.x) ? ends.y : ends.x, std::isnan(ends.y) ? ends.x : ends.y};
}

/// Each level takes the spots of its own size, and measures them on the `full` one.
std::optional<Spot> spot_at(const PyramidLevel& full, const PyramidLevel& level, float white,
                            Point seed, float sign) {
  const float value = level.at(seed);
  const float radius = 6 * level.scale;
  const auto around = [&](int i) { return level.at(moved(seed, compass[i], radius)); };
  // Most pits are too shallow to be worth measuring.
  if (sign < 0 && !(around(0) + around(12) > 4 * value || around(6) + around(18) > 4 * value)) {
    return {};
  }
  std::array<float, compass.size()> ring{};
  int count = 0;
  for (int i = 0; i < std::ssize(ring); ++i) {
    ring[count] = sign * around(i);
    count += std::isnan(ring[count]) ? 0 : 1;
  }
  std::sort(ring.begin(), ring.begin() + count);
  const float base = sign * ring[count / 2];
  Spot spot{seed, sign, base, sign * (value - base), ring[count * 5 / 6] - sign * base, INFINITY};
  constexpr Point steps[] = {{1, 0}, {0, 1}, {1, 0}, {0, 1}, {1, 1}, {1, -1}};
  for (int i = 0; const Point step : steps) {
    const float middle = sign * (full.at(spot.centre) - base);
    spot.height = std::max(spot.height, middle);
    const auto [ahead, behind] =
        chord(full, spot.centre, step, base + sign * spot.height / 2, radius);
    if (count < 6 || !(middle > spot.height / 2) || !std::isfinite(ahead + behind)) {
      return {};
    }
    if (i++ < 2) {  // the first two only find its centre
      spot.centre = moved(spot.centre, step, rint((ahead - behind) / 2));
    } else {
      spot.narrow = std::min(spot.narrow, (ahead + behind) * distance(step, {0, 0}));
      spot.wide = std::max(spot.wide, (ahead + behind) * distance(step, {0, 0}));
    }
  }
  spot.unclipped = spot.narrow;
  if (std::max(full.at(spot.centre), full.at(seed)) >= white) {
    // A lens's halo widens a clipped sparkle far beyond its blur.
    const auto [ahead, behind] =
        chord(full, full.at(seed) >= white ? seed : spot.centre, {1, 0}, 0.99F * white, radius);
    spot.unclipped /= std::clamp(ahead + behind + 0.5F, 1.0F, 3.0F);
  }
  const bool fits = (level.scale == 1 || spot.wide > 2.5F * level.scale) && spot.wide < radius;
  return fits ? std::optional(spot) : std::nullopt;
}

/// A spot that straddles tiles or levels is found several times.
void drop_repeats(std::vector<Spot>& spots, const PyramidLevel& full) {
  const int pitch = full.width / 2 + 2;
  std::vector<std::uint8_t> sizes(std::int64_t{pitch} * (full.height / 2 + 2));
  std::erase_if(spots, [&](const Spot& spot) {
    const Rectangle cells{static_cast<int>(spot.centre.x) / 2, static_cast<int>(spot.centre.y) / 2,
                          2, 2};
    // Noise on top of a large spot is no repeat of it.
    const auto octave = std::min(std::bit_floor(static_cast<unsigned>(spot.wide) | 1U), 128U);
    bool is_repeat = false;
    cells.each_pixel(pitch, [&](int, int, std::int64_t i) {
      is_repeat = is_repeat || (sizes[i] & (octave / 2 | octave | 2 * octave)) != 0;
      sizes[i] |= octave;
    });
    return is_repeat;
  });
}

std::vector<Spot> tallest(std::vector<Spot> spots, std::size_t count) {
  const auto last = spots.begin() + static_cast<std::ptrdiff_t>(std::min(count, spots.size()));
  std::ranges::nth_element(spots, last, std::greater<>(),
                           [](const Spot& spot) { return spot.sign * spot.height; });
  return {spots.begin(), last};
}

template <class Test>
std::vector<Spot> those(const std::vector<Spot>& spots, Test test) {
  std::vector<Spot> chosen;
  std::ranges::copy_if(spots, std::back_inserter(chosen), test);
  return chosen;
}

/// Below the median, since some of them may be dust.
float usual_width(const std::vector<Spot>& spots) {
  return quantile_of(spots, &Spot::unclipped, 0.33);
}

}  // namespace

Specks::Specks(const std::vector<PyramidLevel>& levels, float white, Point highlight, float side)
    : width_(levels[0].width), height_(levels[0].height), highlight_(highlight), side_(side) {
  for (const PyramidLevel& level : levels) {
    const auto found = level.search_extremes<Spot>(
        8, [&](Point at, float sign) { return spot_at(levels[0], level, white, at, sign); });
    spots_.insert(spots_.end(), found.begin(), found.end());
  }
  drop_repeats(spots_, levels[0]);
  tall_ = tallest(spots_, spots_.size() / 10);
  // A narrow lobe has too few sparkles to outvote the noise of the whole frame.
  central_ =
      those(spots_, [&](const Spot& spot) { return distance(spot.centre, highlight) < side / 8; });
  sparkle_width_ = std::max(
      {quantile_of(tall_, &Spot::unclipped, 0.5), usual_width(tallest(central_, 20)), 1.5F});
}

int Specks::zone_of(float radius) const {
  return std::min(static_cast<int>(32 * radius / side_), zones - 1);
}

/// A height that only a few peaks reach, from each distance from the highlight outwards.
std::vector<float> Specks::bright_sparkles_beyond() const {
  const std::size_t rank = std::max<std::size_t>(20, spots_.size() / 500);
  std::array<std::vector<float>, zones> heights;
  for (const Spot& spot : spots_) {
    heights[zone_of(distance(spot.centre, highlight_))].push_back(spot.sign * spot.height);
  }
  std::vector<float> bright(zones);
  std::vector<float> kept(rank);
  for (int zone = zones - 1; zone >= 0; --zone) {
    std::ranges::copy(kept, std::back_inserter(heights[zone]));
    std::ranges::partial_sort_copy(heights[zone], kept, std::greater<>());
    bright[zone] = kept.back();
  }
  return bright;
}

/// Focus changes across a photograph, and real flakes vary in size. Zero where peaks are too few.
BlockMap Specks::wide_sparkles_nearby() const {
  const int side =
      std::min(std::clamp(static_cast<int>(side_) / 4, 128, 384), std::min(width_, height_) / 2);
  const std::int64_t columns = ceil_div(width_, side);
  const auto block_of = [&](auto x, auto y) {
    return static_cast<int>(y) / side * columns + static_cast<int>(x) / side;
  };
  std::vector<std::vector<Spot>> blocks(columns * ceil_div(height_, side));
  for (const Spot& spot : spots_) {
    blocks[block_of(spot.centre.x, spot.centre.y)].push_back(spot);
  }
  return {width_, height_, side, [&](const Rectangle& area) {
            const std::vector<Spot>& own = blocks[block_of(area.x, area.y)];
            return own.size() < 100
                       ? 0
                       : quantile_of(tallest(own, own.size() / 2), &Spot::unclipped, 0.9);
          }};
}

std::vector<Spot> Specks::unlike_sparkles() const {
  const std::vector<float> bright = bright_sparkles_beyond();
  const auto bright_beyond = [&](const Spot& spot, float share) {
    return bright[zone_of(share * distance(spot.centre, highlight_))];
  };

  // Dust is wider than sparkles of about its brightness, whose width noise does not hide.
  const BlockMap nearby = wide_sparkles_nearby();
  const float noise = quantile_of(spots_, &Spot::height, 0.25);
  std::map<int, float> widths_by_height;
  const auto is_too_wide = [&](const Spot& spot) {
    const auto [entry, is_new] =
        widths_by_height.try_emplace(static_cast<int>(rint(3 * log2(spot.height))));
    if (is_new) {
      const float least = std::exp2(static_cast<float>(entry->first) / 3) / 6;
      entry->second =
          usual_width(those(tall_, [&](const Spot& other) { return other.height > least; }));
    }
    const float usual = std::max(
        sparkle_width_,
        0.85F * nearby.at(static_cast<int>(spot.centre.x), static_cast<int>(spot.centre.y)));
    // Those may all be dust, but then they are far wider than the rest.
    const float width = std::clamp(entry->second, usual, 2.5F * usual);
    // Sparkles that merge are wide too, but seldom round and brighter than the rest as well.
    const bool is_striking =
        spot.wide < 1.25F * spot.narrow &&
        spot.height > std::max(1.5F * bright_beyond(spot, 0.5F), 2 * spot.base);
    const bool is_above_noise =
        spot.height * square(std::max(spot.narrow / (3 * usual), 1.0F)) > 15 * noise;
    return is_above_noise && spot.unclipped > (is_striking ? 1.3F : 2.1F) * width + 0.4F;
  };

  // Or it outshines the lobe's own sparkles, where those are faint. Flakes too few to show a lobe
  // may be that bright anywhere, and so may those at the edge of a narrow one.
  const bool shows_lobe =
      quantile_of(central_, &Spot::base, 0.5) > 1.5F * quantile_of(spots_, &Spot::base, 0.25);
  const bool is_lobe_broad =
      quantile_of(central_, &Spot::base, 0.25) > 0.5F * quantile_of(central_, &Spot::base, 0.95);
  const float central_height = quantile_of(tallest(central_, 20), &Spot::height, 0.4);
  const auto is_too_bright = [&](const Spot& spot) {
    return shows_lobe && (is_lobe_broad || distance(spot.centre, highlight_) > side_ / 4) &&
           spot.height > 2 * spot.base &&
           (spot.height > std::max(40 * bright_beyond(spot, 0.75F), 2 * central_height) ||
            spot.height > std::max(8 * bright_beyond(spot, 0.5F), 15 * central_height));
  };

  // Gaps among sparkles are dark as well, but ragged and not black.
  const auto is_too_dark = [&](const Spot& spot) {
    return spot.height > 2 * spot.texture &&
           spot.height > (spot.height > 5 * spot.texture ? 0.7F : 0.97F) * spot.base &&
           spot.narrow > std::max(2.2F * sparkle_width_, 4.5F) && spot.wide < 1.35F * spot.narrow;
  };

  return those(spots_, [&](const Spot& spot) {
    const bool stands_out = spot.height > std::max(6 * spot.texture, spot.base / 2);
    return spot.narrow < side_ / 16 &&
           (spot.sign < 0 ? is_too_dark(spot)
                          : stands_out && (is_too_wide(spot) || is_too_bright(spot)));
  });
}

}  // namespace glintkit::detail
