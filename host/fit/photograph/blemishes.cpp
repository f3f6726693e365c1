#include "host/fit/photograph/blemishes.h"

#include "backend/support/errors.h"
#include "host/capture/block_map.h"
#include "host/fit/photograph/scratches.h"
#include "host/fit/photograph/specks.h"

namespace glintkit::detail {
namespace {

int shorter_side(const Frame& frame) { return std::min(frame.window.width, frame.window.height); }

/// A coat's highlight, or a narrow lobe, is the largest speck where a highlight could be.
void spare_highlight(std::vector<Spot>& dust, const Luminance& luminance, const Frame& frame,
                     bool has_free_pose) {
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
                               : surface_point(frame.geometry, x, y).slope() < 0.1F;
    return is_placed ? spot.sign * spot.height * spot.narrow * spot.wide : 0;
  };
  if (const Spot largest = std::ranges::max(dust, {}, light); light(largest) > 0) {
    std::erase_if(dust, [&](const Spot& spot) {
      return distance(spot.centre, largest.centre) < largest.wide;
    });
  }
}

}  // namespace

Blemishes leave_out_blemishes(Luminance& luminance, const Frame& frame, bool has_free_pose,
                              Vec2<float> highlight) {
  const auto side = static_cast<float>(shorter_side(frame));
  std::vector<PyramidLevel> levels;
  levels.emplace_back(luminance.pixels, frame.width, frame.height);
  while (128 * levels.back().scale <= side) {
    levels.push_back(levels.back().halved());
  }
  const PyramidLevel& full = levels.front();
  const Specks specks(levels, luminance.white, highlight, side);

  Blemishes found;
  std::int64_t clipped = 0;
  const auto leave_out = [&](const Disc& disc) {
    const Point corner = moved(disc.centre, {-1, -1}, disc.radius);
    const int size = static_cast<int>(2 * disc.radius) + 2;
    Rectangle{static_cast<int>(corner.x), static_cast<int>(corner.y), size, size}.each_pixel(
        frame.width, [&](int x, int y, std::int64_t i) {
          if (!std::isnan(full.at(x, y)) &&
              distance(full.centre_of(x, y), disc.centre) <= disc.radius) {
            clipped += luminance.pixels[i] >= luminance.white ? 1 : 0;
            luminance.pixels[i] = NAN;
            found.pixels.push_back(i);
          }
        });
  };

  // On the coarsest level, a brushed paint's whole lobe is a line.
  for (const PyramidLevel& level :
       std::span(levels).first(std::max<std::size_t>(levels.size() - 1, 1))) {
    std::ranges::for_each(find_scratches(full, level, specks.sparkle_width(), frame.geometry),
                          leave_out);
  }
  found.has_scratch = !found.pixels.empty();

  std::vector<Spot> dust = specks.unlike_sparkles();
  std::erase_if(dust, [&](const Spot& spot) { return std::isnan(full.at(spot.centre)); });
  spare_highlight(dust, luminance, frame, has_free_pose);
  for (const Spot& spot : dust) {
    leave_out({spot.centre,
               std::min(1.15F * spot.wide + 1.5F, spot.wide / 2 + 3 * specks.sparkle_width())});
  }
  found.has_dust = !dust.empty();

  if (!found.pixels.empty()) {
    const auto used = static_cast<double>(std::ssize(luminance.pixels) - luminance.masked_pixels);
    require(2 * static_cast<double>(found.pixels.size()) < used,
            "scratches or dust cover most of the photograph");
    luminance.clipped_fraction =
        (std::round(luminance.clipped_fraction * used) - static_cast<double>(clipped)) /
        (used - static_cast<double>(found.pixels.size()));
  }
  return found;
}

}  // namespace glintkit::detail
