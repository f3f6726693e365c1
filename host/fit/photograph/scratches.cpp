#include "host/fit/photograph/scratches.h"

#include <optional>

#include "host/capture/block_map.h"

namespace glintkit::detail {
namespace {

Point heading(float angle) { return {std::cos(angle), std::sin(angle)}; }
Point across(Point along) { return {-along.y, along.x}; }

/// A stretch of a ridge or a groove, as a point for each pixel along it.
struct Track {
  std::vector<Point> points, normals;
  float sign, evidence;
};

/// Follows lines through one level. No pixel can give much evidence, so sparkles do not add up.
class Tracker {
 public:
  explicit Tracker(const PyramidLevel& level) : level_(level), usual_{usual(-1), usual(1)} {}

  std::optional<Track> from(Point seed, float sign, float needed) const {
    const float unit = unit_at(seed, sign);
    std::pair best{0.0F, 0};
    for (int i = 0; i < std::ssize(compass) / 2; ++i) {
      best = std::max(
          best,
          {evidence(moved(seed, compass[i], -7 * level_.scale), compass[i], 2, sign, unit), i});
    }
    if (best.first < 0.7F * stride) {
      return {};
    }
    Track track{.sign = sign, .evidence = 0};
    for (const int way : {best.second, best.second + 12}) {
      extend(track, seed, static_cast<float>(way) * pi / 12);
    }
    return track.evidence > needed ? std::optional(std::move(track)) : std::nullopt;
  }

 private:
  static constexpr int stride = 6;

  /// A track that is well begun may cross a patch of sparkles, or another scratch.
  static float tolerated_gap(const Track& track) { return track.evidence > 25 ? 16 : 6; }

  /// How far a pixel stands out from both of its sides. NaN if any of the three is.
  float ridge(Point at, Point normal, float sign) const {
    const float side = 2 * level_.scale;
    const float one = sign * level_.at(moved(at, normal, side));
    const float other = sign * level_.at(moved(at, normal, -side));
    return sign * level_.at(at) - std::max(one, other) + 0 * other;
  }

  /// A height that about one pixel in eight reaches, or fewer among sparse sparkles.
  BlockMap usual(float sign) const {
    return {level_.width, level_.height, 32, [&](const Rectangle& block) {
              Point sum{0, 0};
              for (int y = block.y; y < block.y + block.height; ++y) {
                for (int x = block.x + y % 5; x < block.x + block.width; x += 5) {
                  const Point at = level_.centre_of(x, y);
                  const float own = std::max(ridge(at, compass[y % 2 == 0 ? 0 : 6], sign),
                                             0.002F * level_.at(at));
                  sum = std::isnan(own) ? sum : moved(sum, {own, 1}, 1);
                }
              }
              return 4 * sum.x / sum.y;
            }};
  }

  float unit_at(Point at, float sign) const {
    const auto pixel = [&](float place, int size) {
      return std::clamp(static_cast<int>(place / level_.scale), 0, size - 1);
    };
    return usual_[sign > 0 ? 1 : 0].at(pixel(at.x, level_.width), pixel(at.y, level_.height));
  }

  /// Of `stride` pixels. It is negative on average, but along a line.
  float evidence(Point from, Point way, float spacing, float sign, float unit) const {
    float sum = 0;
    for (int i = 1; i <= stride; ++i) {
      const Point at = moved(from, way, static_cast<float>(i) * spacing * level_.scale);
      const float height = ridge(at, across(way), sign) / unit;
      sum += (height > -1 ? std::min(height, 2.0F) : -1) - 0.4F;
    }
    return sum;
  }

  /// Steers greedily, at a cost for each bend, and keeps the length with the most evidence.
  void extend(Track& track, Point at, float angle) const {
    float total = track.evidence;
    std::size_t kept = track.points.size();
    // Other seeds take up a longer scratch, which keeps the work linear.
    for (int step = 0; step < 24 && total > track.evidence - tolerated_gap(track); ++step) {
      const float unit = unit_at(at, track.sign);
      std::tuple best{-INFINITY, 0.0F, 0.0F};
      for (const float turn : {0.0F, -0.07F, 0.07F, -0.22F, 0.22F}) {
        const Point way = heading(angle + turn);
        for (const float shift : {0.0F, -0.6F, 0.6F}) {
          const float own =
              evidence(moved(at, across(way), shift * level_.scale), way, 1, track.sign, unit);
          best = std::max(best, {own - 12 * abs(turn) - 2 * abs(shift), turn, shift});
        }
      }
      const auto [gain, turn, shift] = best;
      angle += turn;
      const Point way = heading(angle);
      at = moved(at, across(way), shift * level_.scale);
      for (int i = 0; i < stride; ++i) {
        at = moved(at, way, level_.scale);
        track.points.push_back(at);
        track.normals.push_back(across(way));
      }
      if (total += gain; total > track.evidence) {
        track.evidence = total;
        kept = track.points.size();
      }
    }
    track.points.resize(kept);
    track.normals.resize(kept);
  }

  const PyramidLevel& level_;
  std::array<BlockMap, 2> usual_;
};

/// How far a track's flanks reach. NaN if it is too faint to matter, or too broad for this level.
float radius_of(const Track& track, const PyramidLevel& level) {
  std::array<float, 8> profile{};
  for (int offset = 0; offset < std::ssize(profile); ++offset) {
    std::vector<float> values;
    for (std::size_t i = 0; i < track.points.size(); ++i) {
      const float by = static_cast<float>(offset) * level.scale;
      values.push_back(level.at(moved(track.points[i], track.normals[i], by)) +
                       level.at(moved(track.points[i], track.normals[i], -by)));
    }
    profile[offset] = track.sign * static_cast<float>(quantile(values, 0.5));
  }
  const float height = profile[0] - profile.back();
  const auto foot =
      std::ranges::find_if(profile, [&](float own) { return own - profile.back() < height / 8; }) -
      profile.begin();
  return height > 0.05F * abs(profile.back()) && foot <= 4
             ? (static_cast<float>(foot) + 1.5F) * level.scale
             : NAN;
}

/// The highlight of a curved sample may itself be a line, along which the slope hardly changes.
bool could_be_highlight(const Track& track, const Geometry& geometry) {
  const auto change = [&](std::size_t i, Point way) {
    const auto half = [&](Point at) { return surface_point(geometry, at.x, at.y).directions.h; };
    const Vec3<float> step = half(moved(track.points[i], way, 8)) - half(track.points[i]);
    return dot(step, step);
  };
  float excess = 0;
  for (std::size_t i = 0; i < track.points.size(); i += 6) {
    excess += change(i, track.normals[i]) - 6 * change(i, across(track.normals[i])) - 1e-9F;
  }
  return track.sign > 0 && excess > 0;
}

}  // namespace

std::vector<Disc> find_scratches(const PyramidLevel& full, const PyramidLevel& level,
                                 float sparkle_width, const Geometry& geometry) {
  const float grain = sparkle_width / level.scale;
  if (grain > 5) {  // no line is thinner than a sparkle
    return {};
  }
  const Tracker tracker(level);
  // Wide sparkles make neighbouring pixels alike, so that each of them says less.
  const float needed = 50 * std::max(grain / 2, 1.0F);
  const int seed_spacing = std::min(level.width, level.height) > 1024 ? 24 : 16;
  std::vector<Disc> discs;
  for (const Track& track : level.search_extremes<Track>(
           seed_spacing, [&](Point at, float sign) { return tracker.from(at, sign, needed); })) {
    // A coarser level finds a scratch again, less sharply.
    const auto fresh =
        std::ranges::count_if(track.points, [&](Point at) { return !std::isnan(full.at(at)); });
    if (3 * fresh < std::ssize(track.points) || could_be_highlight(track, geometry)) {
      continue;
    }
    if (const float radius = radius_of(track, level); radius > 0) {
      for (const Point at : track.points) {
        discs.push_back({at, radius});
      }
    }
  }
  return discs;
}

}  // namespace glintkit::detail
