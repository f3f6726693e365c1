#include "host/fit/photograph/prepared.h"

#include <algorithm>

#include "backend/support/errors.h"
#include "host/capture/block_map.h"

namespace glintkit::detail {
namespace {

Rectangle window_on(const Photograph& photograph) {
  const int width = photograph.rig.width;
  const int height = photograph.rig.height;
  if (photograph.mask.empty()) {
    return {0, 0, width, height};
  }
  Vec2<int> low{width, height};
  Vec2<int> high{0, 0};
  Rectangle{0, 0, width, height}.each_pixel(width, [&](int x, int y, std::int64_t i) {
    if (photograph.mask[i] != 0) {
      low = {std::min(low.x, x), std::min(low.y, y)};
      high = {std::max(high.x, x + 1), std::max(high.y, y + 1)};
    }
  });
  const Rectangle window{low.x, low.y, high.x - low.x, high.y - low.y};
  require(std::min(window.width, window.height) >= 64, "the mask and region leave ", window.width,
          " x ", window.height, " pixels, but a fit needs 64 on each side");
  return window;
}

/// Halves rectangles until each is no longer than `largest(its centre)`.
template <class Largest>
std::vector<Rectangle> tile(const Rectangle& window, Largest largest) {
  std::vector<Rectangle> done;
  std::vector<Rectangle> pending{window};
  while (!pending.empty()) {
    const auto [x, y, width, height] = pending.back();
    pending.pop_back();
    if (std::max(width, height) <= std::max(largest(x + width / 2.0, y + height / 2.0), 2.0)) {
      done.push_back({x, y, width, height});
    } else if (width >= height) {
      pending.insert(pending.end(),
                     {{x, y, width / 2, height}, {x + width / 2, y, width - width / 2, height}});
    } else {
      pending.insert(pending.end(),
                     {{x, y, width, height / 2}, {x, y + height / 2, width, height - height / 2}});
    }
  }
  return done;
}

Block average(const PreparedPhotograph& prepared, const Rectangle& area) {
  const std::vector<float>& luminance = prepared.luminance.pixels;
  const Vec3<float>& whites = prepared.luminance.channel_whites;
  Block block{};
  Vec2<double> place{0, 0};
  area.each_pixel(prepared.frame.width, [&](int x, int y, std::int64_t i) {
    if (!std::isnan(luminance[i])) {
      const auto [red, green, blue] = prepared.luminance.clipped(rgb_at(prepared.given, i));
      block.pixels += 1;
      place = {place.x + x, place.y + y};
      block.clipped += red == whites.x || green == whites.y || blue == whites.z ? 1 : 0;
      block.rgb = block.rgb + Vec3<double>{red, green, blue};
    }
  });
  place = place * (1 / block.pixels);
  block.rgb = block.rgb * (1 / block.pixels);
  block.luminance = detail::luminance(block.rgb);
  block.clipped /= block.pixels;
  block.centre = {static_cast<float>(place.x + 0.5), static_cast<float>(place.y + 0.5)};
  Rectangle{area.x + 1, area.y + area.height / 2, area.width - 2, 1}.each_pixel(
      prepared.frame.width, [&](int, int, std::int64_t i) {
        block.roughness += abs(luminance[i] - (luminance[i - 1] + luminance[i + 1]) / 2) /
                           (block.luminance * (area.width - 2));
      });
  return block;
}

template <class Largest>
std::vector<Block> blocks_of(const PreparedPhotograph& prepared, Largest largest) {
  const std::vector<Rectangle> areas = tile(prepared.frame.window, largest);
  std::vector<Block> blocks(areas.size());
  parallel_for_each(std::ssize(areas), 16,
                    [&](std::int64_t i) { blocks[i] = average(prepared, areas[i]); });
  std::erase_if(blocks, [](const Block& block) { return block.pixels == 0; });
  return blocks;
}

Vec2<float> centre_above(const std::vector<Block>& blocks, double threshold) {
  Vec3<double> sum{0, 0, 0};
  for (const Block& block : blocks) {
    const double weight = std::max(block.luminance - threshold, 1e-9 * threshold);
    sum = sum + Vec3<double>{block.centre.x, block.centre.y, 1} * weight;
  }
  return {static_cast<float>(sum.x / sum.z), static_cast<float>(sum.y / sum.z)};
}

}  // namespace

PreparedPhotograph::PreparedPhotograph(const Photograph& photograph, double blur)
    : given(photograph),
      luminance(luminance_of(photograph)),
      geometry(geometry_of(photograph.rig)) {
  const Rig& rig = photograph.rig;
  const double widest = max(std::max(rig.width, rig.height) / 400.0, max(blur, 5.0));
  frame = {rig.width, rig.height, photograph.channels,
           min(static_cast<float>(widest), LensBlur::largest), window_on(photograph)};

  const double side = std::sqrt(static_cast<double>(frame.window.width) * frame.window.height);
  const auto survey = [&] {
    const std::vector<Block> even = blocks_of(*this, [&](double, double) { return side / 24; });
    const auto level = [&](double q) {
      return max(quantile_of(even, &Block::luminance, q), 1e-4 * luminance.white);
    };
    dark = level(0.05);
    typical = level(0.5);
    bright = level(0.99);
    noise_ceiling = std::clamp(quantile_of(even, &Block::roughness, 0.25), 2e-3, 1.0);
    brightest = centre_above(even, (typical + level(0.998)) / 2);
  };
  blemishes.leave_out_foreign_areas(photograph, luminance, frame);
  survey();
  blemishes.leave_out_dust_and_scratches(luminance, frame, geometry, rig.has_free_pose(),
                                         brightest);
  if (!blemishes.pixels.empty()) {
    survey();
  }
  blocks = blocks_of(*this, [&](double x, double y) {
    return std::clamp(std::hypot(x - brightest.x, y - brightest.y) / 3, side / 200, side / 15);
  });
  for (const Block& block : blocks) {
    require(surface_point(geometry, block.centre.x, block.centre.y).irradiance > 0,
            "by the geometry given, the pixel at (", std::lround(block.centre.x), ", ",
            std::lround(block.centre.y),
            ") is unlit or off the sample; check the light and the "
            "radii, or mask that part");
  }
}

double PreparedPhotograph::clipped_fraction() const {
  double clipped = 0, pixels = 0;
  for (const Block& block : blocks) {
    clipped += block.clipped * block.pixels;
    pixels += block.pixels;
  }
  return clipped / pixels;
}

}  // namespace glintkit::detail
