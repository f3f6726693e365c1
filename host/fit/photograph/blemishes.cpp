#include "host/fit/photograph/blemishes.h"

#include <utility>

#include "host/capture/block_map.h"
#include "host/fit/photograph/foreign.h"
#include "host/fit/photograph/scratches.h"
#include "host/fit/photograph/specks.h"

namespace glintkit::detail {
namespace {

constexpr double most_blemished = 0.25;

int shorter_side(const Frame& frame) { return std::min(frame.window.width, frame.window.height); }

/// A coat's highlight, or a narrow lobe, is the largest speck where a highlight could be.
void spare_highlight(std::vector<Spot>& dust, const Luminance& luminance, const Frame& frame,
                     const Geometry& geometry, bool has_free_pose) {
  if (dust.empty()) {
    return;
  }
  const BlockMap background = block_medians(luminance.pixels, frame.width, frame.height,
                                            std::max(shorter_side(frame) / 12, 8));
  std::vector<float> medians = background.values();
  const double bright = (quantile(medians, 0.25) + quantile(medians, 1)) / 2;
  const auto light = [&](const Spot& spot) {
    const auto [x, y] = spot.centre;
    const bool is_placed = has_free_pose
                               ? !(background.at(static_cast<int>(x), static_cast<int>(y)) < bright)
                               : surface_point(geometry, x, y).slope() < 0.1F;
    return is_placed ? spot.sign * spot.height * spot.narrow * spot.wide : 0;
  };
  if (const Spot largest = std::ranges::max(dust, {}, light); light(largest) > 0) {
    std::erase_if(dust, [&](const Spot& spot) {
      return distance(spot.centre, largest.centre) < largest.wide;
    });
  }
}

}  // namespace

void Blemishes::leave_out_foreign_areas(const Photograph& photograph, Luminance& luminance,
                                        const Frame& frame) {
  const PyramidLevel full(luminance.pixels, frame.width, frame.height);
  const std::vector<Rectangle> areas = find_foreign_areas(photograph, luminance, frame.window);
  for (const Rectangle& area : areas) {
    area.each_pixel(frame.width, [&](int x, int y, std::int64_t i) {
      if (!std::isnan(full.at(x, y))) {
        luminance.pixels[i] = NAN;
        pixels.push_back(i);
      }
    });
  }
  if (!areas.empty()) {
    kinds.emplace_back("a label or something else that is not the sample");
  }
}

void Blemishes::leave_out_dust_and_scratches(Luminance& luminance, const Frame& frame,
                                             const Geometry& geometry, bool has_free_pose,
                                             Vec2<float> highlight) {
  const auto side = static_cast<float>(shorter_side(frame));
  std::vector<PyramidLevel> levels;
  levels.emplace_back(luminance.pixels, frame.width, frame.height);
  while (128 * levels.back().scale <= side) {
    levels.push_back(levels.back().halved());
  }
  const PyramidLevel& full = levels.front();
  const Specks specks(levels, luminance.white, highlight, side);

  std::vector<std::pair<std::int64_t, float>> found;  // each pixel, and what it held
  const auto leave_out = [&](const Disc& disc) {
    const Point corner = moved(disc.centre, {-1, -1}, disc.radius);
    const int size = static_cast<int>(2 * disc.radius) + 2;
    Rectangle{static_cast<int>(corner.x), static_cast<int>(corner.y), size, size}.each_pixel(
        frame.width, [&](int x, int y, std::int64_t i) {
          if (!std::isnan(full.at(x, y)) &&
              distance(full.centre_of(x, y), disc.centre) <= disc.radius) {
            found.emplace_back(i, std::exchange(luminance.pixels[i], NAN));
          }
        });
  };

  // On the coarsest level, a brushed paint's whole lobe is a line.
  for (const PyramidLevel& level :
       std::span(levels).first(std::max<std::size_t>(levels.size() - 1, 1))) {
    std::ranges::for_each(find_scratches(full, level, specks.sparkle_width(), geometry), leave_out);
  }
  const bool has_scratch = !found.empty();

  std::vector<Spot> dust = specks.unlike_sparkles();
  std::erase_if(dust, [&](const Spot& spot) { return std::isnan(full.at(spot.centre)); });
  spare_highlight(dust, luminance, frame, geometry, has_free_pose);
  for (const Spot& spot : dust) {
    leave_out({spot.centre,
               std::min(1.15F * spot.wide + 1.5F, spot.wide / 2 + 3 * specks.sparkle_width())});
  }

  const auto used = static_cast<double>(std::ssize(luminance.pixels) - luminance.masked_pixels);
  if (static_cast<double>(found.size()) > most_blemished * used) {
    for (const auto& [i, held] : found) {
      luminance.pixels[i] = held;
    }
    return;
  }
  for (const auto& [i, held] : found) {
    pixels.push_back(i);
  }
  if (!dust.empty()) {
    kinds.emplace_back("dust");
  }
  if (has_scratch) {
    kinds.emplace_back("a scratch");
  }
}

}  // namespace glintkit::detail
