#include "cuda/uv_order.cuh"

#include <thrust/iterator/transform_iterator.h>

#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

namespace glintkit::detail::cuda {

namespace {

struct BoundsOf {
  float period;

  GLINTKIT_INLINE UvBounds operator()(const Vec2<float>& uv) const {
    return UvBounds::of(wrapped_uv(uv, period, 1 / period));
  }
};

struct WriteKeys {
  float period;
  StripOrder strips;
  const Vec2<float>* uv;
  std::uint32_t* keys;
  std::uint32_t* indices;

  __device__ void operator()(std::int64_t i) const {
    keys[i] = strips.key(wrapped_uv(uv[i], period, 1 / period));
    indices[i] = static_cast<std::uint32_t>(i);
  }
};

}  // namespace

UvBounds find_bounds(Device& device, float period, const Grid& grid) {
  const auto result = device.allocate<UvBounds>(1);
  device.run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Reduce(
        scratch, bytes, thrust::make_transform_iterator(grid.uv, BoundsOf{period}), result.data(),
        static_cast<int>(grid.uv_count), ::cuda::std::plus<>{}, UvBounds{}, device.stream());
  });
  UvBounds bounds;
  device.download(&bounds, result.data(), 1);
  return bounds;
}

Buffer<std::uint32_t> patch_order(Device& device, float period, const Grid& grid,
                                  const UvBounds& bounds) {
  const StripOrder strips(bounds, grid.uv_count, patch_side, 1);
  const auto scratch_words = device.allocate<std::uint32_t>(3 * grid.uv_count);
  std::uint32_t* keys = scratch_words.data();
  std::uint32_t* indices = keys + grid.uv_count;
  std::uint32_t* sorted_keys = indices + grid.uv_count;
  auto order = device.allocate<std::uint32_t>(grid.uv_count);
  device.for_each_index(WriteKeys{period, strips, grid.uv, keys, indices}, grid.uv_count);
  device.run_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys, indices, order.data(),
                                           static_cast<int>(grid.uv_count), 0,
                                           std::bit_width(strips.key_count()), device.stream());
  });
  return order;
}

}  // namespace glintkit::detail::cuda
