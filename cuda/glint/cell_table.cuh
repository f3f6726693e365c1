// Cell states found once for a whole list.
//
// A cell's state depends on its number, s + 1549 t, and nothing else. So one run of numbers holds
// every cell that a surface shows on a pyramid level. A 4K
// frame needs about one entry a pixel, where its pixels would hash twenty cells each.
#pragma once

#include "backend/arrays/sample_list.h"
#include "cuda/runtime.cuh"
#include "lobes/glint/filter.h"

namespace glintkit::detail::cuda {

struct alignas(8) StoredCell {
  float angle;
  std::uint32_t rows;  // row_p in the high half, and row_q in the low one
};

/// A StoredCell as `cell_value` reads it.
struct LoadedCell {
  struct Row {
    std::uint32_t rows;
    std::uint32_t factors;  // a byte for each half of `rows`

    /// One instruction picks the half, scales it, and adds the column.
    __device__ std::uint32_t operator+(std::uint32_t column) const {
      return __dp2a_lo(rows, factors, column);
    }
  };
  float cosine, sine;
  Row row_p, row_q;

  __device__ LoadedCell(const StoredCell* entry, const LutView& lut) {
    const auto stored = same_bits<StoredCell>(__ldg(reinterpret_cast<const uint2*>(entry)));
    const auto resolution = static_cast<std::uint32_t>(lut.shape.resolution);
    cos_sin(stored.angle, cosine, sine);
    row_p = {stored.rows, resolution << 8U};
    row_q = {stored.rows, resolution};
  }

  __device__ bool is_rough(const LutView& lut) const {
    return row_p.rows < static_cast<std::uint32_t>(lut.shape.levels * lut.shape.rows) << 16U;
  }

  static bool can_address(const LutShape& shape) {
    return (shape.levels + 1) * shape.rows <= 1 << 16 && shape.resolution < 1 << 8;
  }
};

struct CellTablePlan {
  static constexpr int levels = static_cast<int>(last_glint_level) + 3;

  /// The entries of one level. An ellipse may be centred on `centres` numbers from `first_number`
  /// on, and a margin on either side holds the rest of its cells.
  struct alignas(16) Run {
    std::uint32_t first_number, centres;
    std::uint32_t first_centre;  // the entry of `first_number`
    std::uint32_t end;           // of this run's entries, margin included
  };
  Run runs[levels];
  /// About the length of the list's rows, in warps, if it is an image. 1 if the table is empty.
  struct alignas(8) Rows {
    std::uint32_t warps;
    std::uint32_t reciprocal;  // (2^32 - 1) / warps
  } rows;

  __device__ std::uint32_t entries() const { return runs[levels - 1].end; }
};

/// Reads cells from the table where it has them for a whole warp, and otherwise hashes them.
template <bool MayBeEmpty>
struct TabledCells {
  const CellTablePlan* plan;  // or null
  const StoredCell* entries;

  __device__ CellTablePlan::Rows rows() const {
    return plan == nullptr ? CellTablePlan::Rows{1, ~0U} : plan->rows;
  }

  __device__ void visit(const GlintModel& glint, float level, const Ellipse<float>& ellipse,
                        const CellPosition<float>& centre, FilterSum<1, float>& sum) const {
    if (plan != nullptr) {
      const auto run = same_bits<CellTablePlan::Run>(
          __ldg(reinterpret_cast<const uint4*>(&plan->runs[Floor(level).bits()])));
      const Lattice<float> places{run.first_centre - run.first_number, 1, cell_row_stride};
      if (__all_sync(__activemask(),
                     places.at(centre.s, centre.t) - run.first_centre < run.centres)) {
        read_rows(glint.lut, ellipse, {ellipse, centre, places}, sum);
        return;
      }
    }
    HashedCells<MayBeEmpty>{}.visit(glint, level, ellipse, centre, sum);
  }

 private:
  /// Any lanes that happen to run together will do: the answer only decides who does spare work.
  __device__ static std::uint32_t most_in_warp(std::uint32_t own) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(__activemask(), own);
#else
    return own;
#endif
  }

  /// A row's cells are taken several at once, so that their loads overlap. Those past the rim
  /// weigh nothing.
  __device__ void read_rows(const LutView& lut, const Ellipse<float>& ellipse,
                            EllipseRow<float> row, FilterSum<1, float>& sum) const {
    for (float room = 0; (room = row.advance(true, ellipse, cell_row_stride)) > 0;) {
      const float half_span = ellipse.half_span(room);
      const Floor before(row.middle - half_span);
      const StoredCell* last = entries + (row.origin + before.bits());
      float along = (before.value() - row.middle) * ellipse.s_scale;
      const auto take = [&](auto count) {
        float weights[count];
        CellReading<float, bool> readings[count];
#pragma unroll
        for (int k = 0; k < count; ++k) {
          weights[k] = ellipse.row_weight(along + (k + 1) * ellipse.s_scale, room);
          readings[k] = read_cell(lut, LoadedCell(last + k + 1, lut), sum.slopes[0], weights[k]);
        }
#pragma unroll
        for (int k = 0; k < count; ++k) {
          sum.add([&](int) { return readings[k]; }, weights[k]);
        }
        last += count;
        along += count * ellipse.s_scale;
      };
      // No row of the warp has more cells than this.
      const std::uint32_t cells = most_in_warp(Floor(half_span, 2).excess_bits()) + 1;
      constexpr std::uint32_t zero = Floor<float>::excess;
      if (cells == zero + 3) {
        take(std::integral_constant<int, 3>{});
      } else if (cells == zero + 4) {
        take(std::integral_constant<int, 4>{});
      } else if (cells == zero + 1) {
        take(std::integral_constant<int, 1>{});
      } else {
#pragma unroll 1
        for (std::uint32_t taken = zero; taken < cells; taken += 2) {
          take(std::integral_constant<int, 2>{});
        }
      }
    }
  }
};

/// Plans and fills the table in stream order, without waiting for the GPU. It stays empty where it
/// would not pay: for short lists, unrelated samples, images whose rows cross those of the cells,
/// and cells too far apart.
class CellTable {
 public:
  CellTable(const GlintModel& glint, const SampleList& list, cudaStream_t stream);

  template <bool MayBeEmpty>
  TabledCells<MayBeEmpty> cells() const {
    return {plan_.data(), entries_.data()};
  }

 private:
  Buffer<CellTablePlan> plan_;
  Buffer<StoredCell> entries_;
};

}  // namespace glintkit::detail::cuda
