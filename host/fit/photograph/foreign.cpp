#include "host/fit/photograph/foreign.h"

#include "host/capture/block_map.h"

namespace glintkit::detail {
namespace {

constexpr int blocks_a_side = 32, least_side = 4;
/// Between neighbouring blocks' medians. A lobe is this steep only where it is a few blocks wide.
constexpr float least_step = 1.6F;
/// Anything smaller is left to the search for dust.
constexpr std::size_t least_blocks = 8;
/// Of an area's border. The rings of a narrow lobe border one another, and so have less.
constexpr double least_border_with_sample = 0.7;
/// The share of an area's blocks that are level with all around them. A scratch has none, and nor
/// has a cluster of sparkles.
constexpr double least_calm_share = 0.2;
constexpr float calm_step = 1.15F;

using Area = std::vector<int>;

class BlockGrid {
 public:
  BlockGrid(const Photograph& photograph, const Luminance& luminance, const Rectangle& window)
      : window_(window),
        side_(std::max(std::min(window.width, window.height) / blocks_a_side, least_side)),
        columns_(window.width / side_),
        medians_(std::int64_t{columns_} * (window.height / side_)) {
    const int channels = photograph.channels, stride = side_ / 8 + 1;
    parallel_for_each(std::ssize(medians_), 16, [&](std::int64_t block) {
      for (int c = 0; c < 3; ++c) {
        std::vector<float> some;
        rectangle(static_cast<int>(block))
            .each_pixel(photograph.rig.width, [&](int x, int y, std::int64_t i) {
              if (x % stride == 0 && y % stride == 0 && !std::isnan(luminance.pixels[i])) {
                some.push_back(photograph.pixels[i * channels + c % channels]);
              }
            });
        medians_[block].at(c) = static_cast<float>(quantile(some, 0.5));
      }
    });
    std::vector<float> levels(medians_.size());
    for (int block = 0; block < size(); ++block) {
      levels[block] = level(block);
    }
    dark_ = static_cast<float>(0.1 * quantile(levels, 0.5));
  }

  int size() const { return static_cast<int>(medians_.size()); }
  float level(int block) const {
    const auto [red, green, blue] = medians_[block];
    return luminance<float>({red, green, blue});
  }
  Rectangle rectangle(int block, int rim = 0) const {
    return {window_.x + (block % columns_ - rim) * side_,
            window_.y + (block / columns_ - rim) * side_, (1 + 2 * rim) * side_,
            (1 + 2 * rim) * side_};
  }

  template <class Visit>
  void each_neighbour(int block, Visit visit) const {
    const int column = block % columns_;
    for (const int other : {column > 0 ? block - 1 : -1, column + 1 < columns_ ? block + 1 : -1,
                            block - columns_, block + columns_}) {
      if (other >= 0 && other < size() && !std::isnan(level(other))) {
        visit(other);
      }
    }
  }

  /// Each holds the blocks that can be reached from one another without a step.
  std::vector<Area> smooth_areas() const {
    std::vector<Area> areas;
    std::vector<bool> is_taken(medians_.size());
    for (int seed = 0; seed < size(); ++seed) {
      if (is_taken[seed] || std::isnan(level(seed))) {
        continue;
      }
      Area& area = areas.emplace_back(1, seed);
      is_taken[seed] = true;
      for (std::size_t next = 0; next < area.size(); ++next) {
        each_neighbour(area[next], [&, from = area[next]](int other) {
          if (!is_taken[other] && !differ(from, other, least_step)) {
            is_taken[other] = true;
            area.push_back(other);
          }
        });
      }
    }
    return areas;
  }

  /// In any channel, by more than this ratio.
  bool differ(int first, int second, float ratio) const {
    return !std::ranges::equal(medians_[first], medians_[second], [&](float a, float b) {
      return max(a, b) + dark_ <= ratio * (max(min(a, b), 0.0F) + dark_);
    });
  }

 private:
  Rectangle window_;
  int side_, columns_;
  std::vector<std::array<float, 3>> medians_;
  float dark_;
};

}  // namespace

std::vector<Rectangle> find_foreign_areas(const Photograph& photograph, const Luminance& luminance,
                                          const Rectangle& window) {
  const BlockGrid grid(photograph, luminance, window);
  std::vector<Area> areas = grid.smooth_areas();
  std::ranges::stable_sort(areas, std::greater(), &Area::size);
  std::vector<Rectangle> foreign;
  if (areas.empty()) {
    return foreign;
  }
  std::vector<std::size_t> owners(grid.size());
  for (std::size_t i = 0; i < areas.size(); ++i) {
    std::ranges::for_each(areas[i], [&](int block) { owners[block] = i; });
  }
  const int brightest = std::ranges::max(areas.front(), {}, [&](int b) { return grid.level(b); });
  for (std::size_t i = 1; i < areas.size() && areas[i].size() >= least_blocks; ++i) {
    double border = 0, steps_to_sample = 0, calm = 0;
    bool is_highlight = false;
    for (const int block : areas[i]) {
      bool is_calm = true;
      grid.each_neighbour(block, [&](int other) {
        // Blocks that an edge halves belong to neither side, so this looks one block further.
        bool meets_sample = false;
        grid.each_neighbour(other, [&](int beyond) {
          meets_sample |= owners[beyond] == 0 && grid.differ(block, beyond, least_step);
          is_highlight |= beyond == brightest && grid.level(block) > grid.level(brightest);
        });
        is_calm &= !grid.differ(block, other, calm_step);
        border += owners[other] != i ? 1 : 0;
        steps_to_sample += owners[other] != i && meets_sample ? 1 : 0;
      });
      calm += is_calm ? 1 : 0;
    }
    if (!is_highlight && steps_to_sample > least_border_with_sample * border &&
        calm > least_calm_share * static_cast<double>(areas[i].size())) {
      for (const int block : areas[i]) {
        foreign.push_back(grid.rectangle(block, 2));
      }
    }
  }
  return foreign;
}

}  // namespace glintkit::detail
