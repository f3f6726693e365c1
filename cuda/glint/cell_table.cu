#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

#include <algorithm>
#include <climits>

#include "cuda/glint/cell_table.cuh"

namespace glintkit::detail::cuda {
namespace {

constexpr int probes = 512;
constexpr std::int64_t least_samples = 3 << 19;
constexpr std::int64_t most_entries = 1 << 25;
/// An entry costs about a quarter of what the table saves a sample on one level.
constexpr int most_entries_per_visit = 3;

struct Probe {
  int level;  // the finer of the two
  int numbers[2];
  int cost;
};

__device__ Probe probe(const GlintModel& glint, const SampleList& list, std::int64_t i) {
  const Cursor<4> cursor = list.locate<4>(i);
  const Vec2<float> uv = periodic_uv(glint, list.uv_at(cursor.sample[2]));
  const auto footprint = place_in_pyramid(glint, list.footprint_at(cursor.sample[3]));
  const float level = footprint.level;
  const auto number = [&](float on) {
    const CellPosition<float> centre = cell_position(glint, uv, on);
    return static_cast<int>(centre.s + centre.t * cell_row_stride);
  };
  return {static_cast<int>(level),
          {number(level), number(level + 1)},
          static_cast<int>(cost_class(glint, footprint))};
}

/// How far the sample `warps` warps after the middle one lies from it, above that count. In an
/// image, the least of these is the pixel below.
__device__ std::uint32_t distance_key(const SampleList& list, std::uint32_t warps) {
  const auto uv_of = [&](std::int64_t i) { return list.uv_at(list.locate<3>(i).sample[2]); };
  const Vec2<float> middle = uv_of(list.count / 2);
  const Vec2<float> other = uv_of(list.count / 2 + warps * warp_size);
  const float distance = abs(other.x - middle.x) + abs(other.y - middle.y);
  return (same_bits<std::uint32_t>(distance) & ~(2U * probes - 1)) | warps;
}

/// Looks at evenly spread samples. The few that lie outside the runs which these span are hashed.
__global__ void __launch_bounds__(probes)
    plan_kernel(const __grid_constant__ GlintModel glint, const __grid_constant__ SampleList list,
                std::uint32_t margin, std::uint32_t capacity, CellTablePlan* plan) {
  __shared__ int lows[CellTablePlan::levels], highs[CellTablePlan::levels];
  __shared__ int visits[CellTablePlan::levels];
  __shared__ std::uint32_t nearest;
  const int own = threadIdx.x;
  if (own < CellTablePlan::levels) {
    lows[own] = INT_MAX;
    highs[own] = INT_MIN;
    visits[own] = 0;
    nearest = UINT_MAX;
  }
  constexpr int apart = 13;  // near enough to share a warp, and in step with no broadcast axis
  // The jitter keeps the probes out of one column of an image.
  const std::int64_t stretch = list.count / probes;
  const std::int64_t i =
      own * stretch + __umulhi(scramble(own + 1U), lesser(stretch - apart, 1 << 30));
  const Probe here = probe(glint, list, i);
  const Probe next = probe(glint, list, i + apart);
  constexpr int shortest_row = 8;
  const std::uint32_t key = distance_key(list, own + shortest_row);
  // A warp that crosses many rows of cells reads the table in as many places, and one whose
  // ellipses differ must be sorted. Hashing is then faster.
  constexpr std::uint32_t near = 4 * cell_row_stride;
  const std::uint32_t offset = static_cast<std::uint32_t>(next.numbers[0]) - here.numbers[0];
  const bool is_alike = next.level == here.level && ::abs(next.cost - here.cost) <= 1;
  const bool is_coherent =
      __syncthreads_count(is_alike && offset + near < 2 * near) > probes * 3 / 4;
  atomicMin(&nearest, key);
  for (int step = 0; step < 2 && is_coherent; ++step) {
    atomicMin(&lows[here.level + step], here.numbers[step]);
    atomicMax(&highs[here.level + step], here.numbers[step]);
    atomicAdd(&visits[here.level + step], 1);
  }
  __syncthreads();
  if (own >= warp_size) {
    return;
  }
  // A lane for each level. Where the entries run out, the later levels go without.
  const int level = ::min(own, CellTablePlan::levels - 1);
  const std::int64_t seen = std::int64_t{highs[level]} - lows[level];
  const std::int64_t unseen = seen / 32 + 2 * cell_row_stride;
  const std::int64_t needed = seen + 2 * (unseen + margin);
  const bool pays = own == level && seen >= 0 &&
                    needed <= lesser(visits[level] * stretch * most_entries_per_visit, capacity);
  const auto size = static_cast<std::uint32_t>(pays ? needed : 0);
  const auto warp =
      cooperative_groups::tiled_partition<warp_size>(cooperative_groups::this_thread_block());
  const std::uint32_t end = cooperative_groups::inclusive_scan(warp, size);
  const bool is_kept = pays && end <= capacity;
  const std::uint32_t kept_end = cooperative_groups::inclusive_scan(warp, is_kept ? size : 0);
  if (own == warp_size - 1) {
    const std::uint32_t warps = kept_end > 0 ? nearest % (2 * probes) : 1;
    plan->rows = {warps, ~0U / warps};
  }
  if (own == level) {
    plan->runs[level] = {static_cast<std::uint32_t>(lows[level] - unseen),
                         is_kept ? size - 2 * margin : 0, end - size + margin, kept_end};
  }
}

template <bool MayBeEmpty>
__global__ void fill_kernel(const __grid_constant__ GlintModel glint, const CellTablePlan* plan,
                            StoredCell* entries) {
  const std::uint32_t total = plan->entries();
  auto entry = static_cast<std::uint32_t>(thread_index());
  for (int level = 0; entry < total; ++level) {
    const CellTablePlan::Run run = plan->runs[level];
    if (entry >= run.end) {
      continue;
    }
    const CellLevel<float, MayBeEmpty> cells(glint, static_cast<float>(level));
    for (; entry < run.end; entry += gridDim.x * blockDim.x) {
      const std::uint32_t number = entry - run.first_centre + run.first_number;
      const CellDraw<float> draw = cells.draw(cells.lattice().at(number, 0));
      reinterpret_cast<uint2*>(entries)[entry] =
          same_bits<uint2>(StoredCell{draw.angle, (draw.row_p << 16U) + draw.row_q});
    }
  }
}

}  // namespace

CellTable::CellTable(const GlintModel& glint, const SampleList& list, cudaStream_t stream) {
  if (list.count < least_samples || !LoadedCell::can_address(glint.lut.shape)) {
    return;
  }
  const std::int64_t capacity = std::min(2 * most_entries_per_visit * list.count, most_entries);
  try {
    entries_ = Buffer<StoredCell>(capacity, stream);
  } catch (const OutOfMemory&) {
    return;  // hashing needs no memory
  }
  plan_ = Buffer<CellTablePlan>(1, stream);
  // A footprint's minor axis is under two cells long, and the filter adds one.
  const auto reach = static_cast<std::uint32_t>(2 * glint.max_anisotropy) + 4;
  launch(plan_kernel, 1, probes, stream, glint, list, reach * (cell_row_stride + 4),
         static_cast<std::uint32_t>(capacity), plan_.data());
  launch(glint.relative_area < 1 ? fill_kernel<true> : fill_kernel<false>, 1024, 256, stream, glint,
         plan_.data(), entries_.data());
}

}  // namespace glintkit::detail::cuda
