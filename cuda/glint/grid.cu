// Plans a grid and runs its kernels.
#include <thrust/iterator/transform_iterator.h>

#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "cuda/glint/grid_kernels.cuh"
#include "cuda/glint/schedule.cuh"

namespace glintkit::detail::cuda {
namespace {

constexpr std::int64_t table_bytes = 1 << 30;
constexpr std::int64_t least_slice = 32;
constexpr std::int64_t most_slice = 1 << 20;

struct BoundsOf {
  GlintModel glint;

  GLINTKIT_INLINE UvBounds operator()(const Vec2<float>& uv) const {
    return UvBounds::of(periodic_uv(glint, uv));
  }
};

UvBounds find_bounds(Device& device, const GlintModel& glint, const Grid& grid) {
  const auto result = device.allocate<UvBounds>(1);
  device.run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Reduce(
        scratch, bytes, thrust::make_transform_iterator(grid.uv, BoundsOf{glint}), result.data(),
        static_cast<int>(grid.uv_count), ::cuda::std::plus<>{}, UvBounds{}, device.stream());
  });
  UvBounds bounds;
  device.download(&bounds, result.data(), 1);
  return bounds;
}

struct WriteKeys {
  GlintModel glint;
  StripOrder strips;
  const Vec2<float>* uv;
  std::uint32_t* keys;
  std::uint32_t* indices;

  __device__ void operator()(std::int64_t i) const {
    keys[i] = strips.key(periodic_uv(glint, uv[i]));
    indices[i] = static_cast<std::uint32_t>(i);
  }
};

Buffer<std::uint32_t> patch_order(Device& device, const GlintModel& glint, const Grid& grid,
                                  const UvBounds& bounds) {
  const StripOrder strips(bounds, grid.uv_count, patch_side, 1);
  const auto scratch_words = device.allocate<std::uint32_t>(3 * grid.uv_count);
  std::uint32_t* keys = scratch_words.data();
  std::uint32_t* indices = keys + grid.uv_count;
  std::uint32_t* sorted_keys = indices + grid.uv_count;
  auto order = device.allocate<std::uint32_t>(grid.uv_count);
  device.for_each_index(WriteKeys{glint, strips, grid.uv, keys, indices}, grid.uv_count);
  device.run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys, indices, order.data(),
                                           static_cast<int>(grid.uv_count), 0,
                                           std::bit_width(strips.key_count()), device.stream());
  });
  return order;
}

std::int64_t pitch_for(std::int64_t directions) {
  return directions < least_slice ? std::bit_ceil<std::uint64_t>(round_up(directions, 4))
                                  : round_up(directions, least_slice);
}

void run_tabulated(Device& device, const GlintNormals& normals, const Grid& grid,
                   const UvBounds& bounds, const GridPlan& plan, const OutputView& out) {
  const GlintModel& glint = normals.glint;
  const std::int64_t directions = grid.direction_count();
  const std::int64_t room = std::clamp(table_bytes / 4 / plan.pairs, least_slice, most_slice);
  const std::int64_t slice =
      pitch_for(directions) <= room ? directions : std::bit_floor<std::uint64_t>(room);
  const auto pitch = static_cast<int>(pitch_for(slice));
  const auto tables = device.copy_of(plan.tables);
  const auto footprints = device.copy_of(plan.tabulated);
  Buffer<std::uint32_t> order;
  const auto pairs =
      device.allocate<std::uint32_t>(round_up(plan.pairs, CellValues::pair_multiple) * pitch);
  const auto scales = device.allocate<float>(round_up(pitch, least_slice));
  // A tint may double a value.
  const float gain = largest_half / 2.01F / normals.largest_cell_value;
  for (std::int64_t first = 0; first < directions; first += slice) {
    const auto count = static_cast<int>(lesser(slice, directions - first));
    const CellValues values{
        pairs.data(), scales.data(), first, count, static_cast<int>(pitch_for(count)), gain};
    launch_cell_values(glint, grid, tables.data(), static_cast<int>(plan.tables.size()), plan.pairs,
                       values, device.stream());
    if (first == 0) {  // only now, so that the GPU is busy while the host launches the sort
      order = patch_order(device, glint, grid, bounds);
    }
    launch_product(glint, grid, order.data(), footprints.data(),
                   static_cast<int>(plan.tabulated.size()), plan.patch_pairs, values, out,
                   device.stream());
  }
}

void run_untabulated(Device& device, const GlintNormals& normals, const Grid& grid,
                     const OutputView& out) {
  // With few directions there is little to share, and a small grid needs a thread for each sample.
  if (grid.look.is_plain() && (grid.direction_count() < least_shared_directions ||
                               grid.uv_count * grid.samples_per_uv() < (1 << 17))) {
    run_list(device, normals, grid.quantity, grid.as_list(), out);
  } else {
    launch_direct(normals.glint, grid, nullptr, grid.footprint_count, out, device.stream());
  }
}

}  // namespace

void run_grid(Device& device, const GlintNormals& normals, const Grid& grid,
              const OutputView& out) {
  const GlintModel& glint = normals.glint;
  if (!worth_planning(grid.uv_count, grid.footprint_count, grid.direction_count())) {
    run_untabulated(device, normals, grid, out);
    return;
  }
  const UvBounds bounds = find_bounds(device, glint, grid);
  std::vector<Footprint<float>> footprints(grid.footprint_count);
  device.download(footprints.data(), grid.footprints, grid.footprint_count);
  const GridPlan plan = plan_grid(glint, bounds, grid.uv_count, footprints, grid.direction_count());
  if (plan.pairs * 4 * lesser(pitch_for(grid.direction_count()), least_slice) > table_bytes) {
    const std::int64_t half = grid.uv_count / 2;
    run_grid(device, normals, grid.part(0, half), out);
    run_grid(device, normals, grid.part(half, grid.uv_count - half), out.from(grid.row(half, 0)));
    return;
  }
  if (plan.tabulated.empty()) {
    run_untabulated(device, normals, grid, out);
    return;
  }
  run_tabulated(device, normals, grid, bounds, plan, out);
  if (!plan.direct.empty()) {
    launch_direct(glint, grid, device.copy_of(plan.direct).data(), std::ssize(plan.direct), out,
                  device.stream());
  }
}

}  // namespace glintkit::detail::cuda
