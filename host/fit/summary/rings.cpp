#include "host/fit/summary/rings.h"

#include <bit>

#include "backend/support/threads.h"

namespace glintkit::detail {
namespace {

/// Rings that are closer in slope show the same, and would only add noise to the Jacobian.
constexpr double least_ring_slope = 0.015;
constexpr double least_level_side = 14;  // in pixels
/// Sparkle has nothing new to show at a scale of more than this many blurs.
constexpr double most_blurs = 3.3;

/// The slope of a round lobe of the same area that is as far from its peak.
Vec2<float> round_slope(const MeanLobe& lobe, const SurfacePoint<float>& point) {
  const Vec3<float> h = lobe.met(point.directions).h;
  return Vec2<float>{h.x * lobe.alpha.inverse_x, h.y * lobe.alpha.inverse_y} *
         (std::sqrt(lobe.alpha.x * lobe.alpha.y) / h.z);
}

}  // namespace

Rings::Rings(const PreparedPhotograph& photograph, const Appearance& reference,
             const Frame& coarsest)
    : photograph_(photograph),
      reference_(reference),
      slopes_(photograph.span(reference.geometry,
                              [&](const SurfacePoint<float>& point) {
                                const Vec2<float> slope = round_slope(reference.paint.lobe, point);
                                return std::sqrt(dot(slope, slope));
                              })),
      dark_(static_cast<float>(0.03 * photograph.typical + 1e-3 * photograph.bright)) {
  auto& [low, high] = slopes_;
  if (high - low < least_slope_span) {
    low = high;
  } else {  // blocks' centres stop short of the highlight and of the corners
    low = low < 0.1 * high ? 0 : low;
    high += 0.03 * (high - low);
  }
  count_ = static_cast<int>(clamp(std::ceil((high - low) / least_ring_slope), 3.0, double{most}));
  const double widest = min(std::min(coarsest.columns, coarsest.rows) / least_level_side,
                            most_blurs * coarsest.max_blur);
  scales_ = std::clamp(static_cast<int>(log2(widest)) + 2, mean_scale + 1, Zones::most_scales);

  for (const Block& block : photograph.blocks) {
    Facts& ring = facts_.at(zone_at(block.centre) / sectors);
    ring.pixels += block.pixels;
    const double share = block.pixels / ring.pixels;
    const float slope = surface_point(reference.geometry, block.centre.x, block.centre.y).slope();
    const float mean =
        luminance(reference.mean(block.centre, photograph.frame.field(block.centre)));
    ring.angle_deg = mix<double>(ring.angle_deg, std::atan(slope) * 180 / pi, share);
    ring.reference = mix<double>(ring.reference, mean + dark_, share);
  }
}

int Rings::zone_at(const Vec2<float>& pixel) const {
  const Frame& frame = photograph_.frame;
  Vec2<float> outwards{2 * pixel.x - static_cast<float>(frame.width),
                       2 * pixel.y - static_cast<float>(frame.height)};
  double place = frame.field(pixel);
  if (slopes_.low < slopes_.high) {
    outwards =
        round_slope(reference_.paint.lobe, surface_point(reference_.geometry, pixel.x, pixel.y));
    place = (std::sqrt(dot(outwards, outwards)) - slopes_.low) / (slopes_.high - slopes_.low);
  }
  // Rings are narrow near the highlight, where a coat changes quickly.
  const double ring = min(std::sqrt(max(place, 0.0)) * count_, count_ - 1.0);
  const double turns = angle_of(outwards.x, outwards.y) / (2 * pi) + 0.5;
  return static_cast<int>(ring) * sectors +
         static_cast<int>(clamp(turns * sectors, 0.0, sectors - 1.0));
}

Zones Rings::divide(const Frame& frame) const {
  Zones zones{.count = count_ * sectors, .dark = dark_};
  // A large frame has large cells, so that there are never very many.
  const auto growth = static_cast<int>(
      std::bit_floor(static_cast<unsigned>(std::min(frame.columns, frame.rows) / 512 + 1)));
  for (int scale = 0; scale < scales_; ++scale) {
    const int level = Zones::level_of(scale);
    const int side = std::max((scale < mean_scale ? 8 : 4) * growth >> level, 1);
    zones.cell_sides.push_back(side);
    const int columns = (frame.columns >> level) / side, rows = (frame.rows >> level) / side;
    const auto size = static_cast<float>(side << level);
    std::vector<int> cells(std::int64_t{columns} * rows);
    parallel_for_each(std::ssize(cells), 2048, [&](std::int64_t i) {
      const auto [row, column] = std::div(static_cast<int>(i), columns);
      const auto within = [&, row = row, column = column](float x, float y) {
        return frame.place((static_cast<float>(column) + x) * size,
                           (static_cast<float>(row) + y) * size);
      };
      int missing = 0;
      for (const float x : {0.1F, 0.5F, 0.9F}) {
        for (const float y : {0.1F, 0.5F, 0.9F}) {
          const Vec2<float> pixel = within(x, y);
          const std::int64_t index =
              static_cast<std::int64_t>(pixel.y) * frame.width + static_cast<int>(pixel.x);
          missing += std::isnan(photograph_.luminance.pixels[index]) ? 1 : 0;
        }
      }
      cells[i] = missing > 1 ? -1 : zone_at(within(0.5F, 0.5F));
    });

    std::vector<std::vector<Zones::Run>> runs(zones.count);
    Rectangle{0, 0, columns, rows}.each_pixel(columns, [&](int column, int row, std::int64_t i) {
      if (cells[i] >= 0 && column > 0 && cells[i - 1] == cells[i]) {
        runs[cells[i]].back().count += side;
      } else if (cells[i] >= 0) {
        runs[cells[i]].push_back({row, column * side, side});
      }
    });
    for (const std::vector<Zones::Run>& own : runs) {
      zones.first_runs.push_back(static_cast<int>(zones.runs.size()));
      zones.runs.insert(zones.runs.end(), own.begin(), own.end());
    }
  }
  zones.first_runs.push_back(static_cast<int>(zones.runs.size()));
  return zones;
}

}  // namespace glintkit::detail
