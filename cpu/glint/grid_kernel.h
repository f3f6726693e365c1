// A tile of a grid as a sparse product: out[row, direction] = sum of weight[row, cell] *
// value[cell, direction], where a row is one UV with one footprint.
#pragma once

#include <memory>
#include <vector>

#include "cpu/glint/schedule.h"
#include "cpu/simd/pack_io.h"

namespace glintkit::detail::cpu::GLINTKIT_ISA {

/// Its containers hold only this namespace's types, so that none of their code is shared with
/// another instruction set.
class SparseProduct {
 public:
  void evaluate(const GlintModel& glint, const Grid& grid, const GridTile& tile,
                const OutputView& out) {
    clear();
    for (int first = 0; first < tile.uv_count; first += lanes) {
      // Lanes hold the same footprint where there are enough UVs, since they then finish together.
      const auto uvs = static_cast<int>(lesser(lanes, tile.uv_count - first));
      const int rows = uvs * tile.footprint_count;
      for (int row = 0; row < rows; row += lanes) {
        std::int64_t uv[lanes];
        std::int64_t footprint[lanes];
        for (int lane = 0; lane < lanes; ++lane) {
          const auto own = static_cast<int>(lesser(row + lane, rows - 1));
          uv[lane] = tile.uv_indices[first + (uvs == lanes ? own % lanes : own % uvs)];
          footprint[lane] = tile.first_footprint + (uvs == lanes ? own / lanes : own / uvs);
        }
        add_rows(glint, grid, uv, footprint, static_cast<int>(lesser(lanes, rows - row)));
        if (column_count_ > most_columns) {
          multiply(glint, grid, tile, out);
        }
      }
    }
    multiply(glint, grid, tile, out);
  }

 private:
  static constexpr int slice_packs = 4;      // directions at a time: these sums stay in registers
  static constexpr int most_columns = 1536;  // their values stay in the second-level cache
  static constexpr std::uint32_t slot_count = 1U << 14U;

  struct Visit {
    WordPack seed;
    Pack weight;
  };
  struct Column {
    std::uint32_t seed;
    float level;
  };
  struct ColumnPack {
    WordPack seed;
    Pack level;
  };
  struct Entry {
    std::uint32_t column;
    float weight;
  };
  struct Row {
    std::int64_t output;
    std::size_t end;
    float taint;
  };
  struct State {
    Cell<float> cell;
  };

  void clear() {
    column_count_ = 0;
    entry_count_ = 0;
    rows_.clear();
  }

  template <class T>
  static T* room(std::vector<T>& items, std::size_t count) {
    if (items.size() < count) {
      items.resize(count);
    }
    return items.data();
  }

  /// A direct-mapped cache finds the cells that rows share, however the UVs are laid out.
  /// A collision only repeats a cell's work.
  GLINTKIT_INLINE static std::uint32_t column_of(const Column& cell, std::uint32_t& slot,
                                                 Column* columns, std::uint32_t& count) {
    if (slot >= count || columns[slot].seed != cell.seed || columns[slot].level != cell.level) {
      slot = count++;
      columns[slot] = cell;
    }
    return slot;
  }

  void add_rows(const GlintModel& glint, const Grid& grid, const std::int64_t* uv_index,
                const std::int64_t* footprint_index, int count) {
    Vec2<Pack> uv{};
    Footprint<Pack> given{};
    for (int lane = 0; lane < lanes; ++lane) {
      const auto set = [lane](Vec2<Pack>& to, const Vec2<float>& from) {
        to.x.v[lane] = from.x;
        to.y.v[lane] = from.y;
      };
      set(uv, grid.uv[uv_index[lane]]);
      set(given.dx, grid.footprints[footprint_index[lane]].dx);
      set(given.dy, grid.footprints[footprint_index[lane]].dy);
    }
    const PyramidFootprint<Pack> footprint = place_in_pyramid(glint, given);
    std::size_t bounds[3] = {};
    Pack shares[2];
    visits_.clear();
    for (int step = 0; step < 2; ++step) {
      const Pack level = footprint.level + static_cast<float>(step);
      Pack total = 0.0F;
      CellWalk<Pack> walk(filter_ellipse(glint, footprint, level),
                          cell_position(glint, periodic_uv(glint, uv), level),
                          CellLevel(glint, level).lattice());
      while (walk.next()) {
        visits_.push_back({walk.index(), walk.weight()});
        total = total + walk.weight();
      }
      bounds[step + 1] = visits_.size();
      shares[step] = footprint.share(glint, step) / total;
    }

    const Pack row_taint = taint(uv) + footprint.taint;
    Column* columns = room(columns_, column_count_ + visits_.size() * lanes);
    Entry* entries = room(entries_, entry_count_ + visits_.size() * lanes);
    const Visit* visits = visits_.data();
    std::uint32_t column_count = column_count_;
    std::size_t entry_count = entry_count_;
    for (int lane = 0; lane < count; ++lane) {
      for (int step = 0; step < 2; ++step) {
        const float level = footprint.level.v[lane] + static_cast<float>(step);
        const auto shift = static_cast<std::uint32_t>(level);
        const float share = shares[step].v[lane];
        for (std::size_t i = bounds[step]; i < bounds[step + 1]; ++i) {
          if (const float weight = visits[i].weight.v[lane] * share; weight > 0) {
            const Column cell{visits[i].seed.v[lane], level};
            std::uint32_t& slot = slots_[((cell.seed >> shift) + shift * 5471U) % slot_count];
            entries[entry_count++] = {column_of(cell, slot, columns, column_count), weight};
          }
        }
      }
      rows_.push_back(
          {grid.row(uv_index[lane], footprint_index[lane]), entry_count, row_taint.v[lane]});
    }
    column_count_ = column_count;
    entry_count_ = entry_count;
  }

  ColumnPack columns_from(std::uint32_t first) const {
    const auto column = [&](int lane) { return columns_[lesser(first + lane, column_count_ - 1)]; };
    return {each_lane<WordPack>([&](int lane) { return column(lane).seed; }),
            each_lane<Pack>([&](int lane) { return column(lane).level; })};
  }

  /// A cell's tint holds for every direction, so it goes into the weights.
  void tint_entries(const GlintModel& glint, const TintedCells& cells) {
    Pack* tints = room(values_, column_count_ / lanes + 1);
    for (std::uint32_t first = 0; first < column_count_; first += lanes) {
      const auto [seed, level] = columns_from(first);
      tints[first / lanes] = cells.factor(glint, level, seed);
    }
    for (std::size_t i = 0; i < entry_count_; ++i) {
      Entry& entry = entries_[i];
      entry.weight *= tints[entry.column / lanes].v[entry.column % lanes];
    }
  }

  void find_states(const GlintModel& glint) {
    State* states = room(states_, column_count_ + lanes);
    for (std::uint32_t first = 0; first < column_count_; first += lanes) {
      const auto [seed, level] = columns_from(first);
      const Cell<Pack> cells = CellLevel(glint, level)[seed];
      for (int lane = 0; lane < lanes; ++lane) {
        states[first + lane].cell = {cells.cosine.v[lane], cells.sine.v[lane], cells.row_p.v[lane],
                                     cells.row_q.v[lane]};
      }
    }
  }

  template <int Packs>
  void multiply_slice(const GlintModel glint, const Grid& grid, std::int64_t first,
                      std::int64_t count, const OutputView out) {
    Slope<Pack> slopes[Packs];
    for (int k = 0; k < Packs; ++k) {
      slopes[k] =
          glint_slope(glint, grid.quantity, grid_directions(grid, first + std::int64_t{k} * lanes));
    }
    Pack* values = room(values_, std::size_t{column_count_} * Packs);
    for (std::size_t column = 0, end = column_count_; column < end; ++column) {
      const Cell<float> cell = states_[column].cell;
      for (int k = 0; k < Packs; ++k) {
        values[column * Packs + k] = cell_value(glint.lut, cell, slopes[k]);
      }
    }
    const Entry* entries = entries_.data();
    std::size_t i = 0;
    for (const Row& row : rows_) {
      Pack sums[Packs];
      for (Pack& sum : sums) {
        sum = 0.0F;
      }
      for (; i < row.end; ++i) {
        for (int k = 0; k < Packs; ++k) {
          sums[k] =
              sums[k] + entries[i].weight * values[std::size_t{entries[i].column} * Packs + k];
        }
      }
      for (std::int64_t k = 0; k < Packs; ++k) {
        write_lanes(out, row.output + first + k * lanes, sums[k] * slopes[k].scale + row.taint,
                    count - k * lanes);
      }
    }
  }

  void multiply(const GlintModel& glint, const Grid& grid, const GridTile& tile,
                const OutputView& out) {
    find_states(glint);
    if (grid.look.is_tinted()) {
      tint_entries(glint, {grid.look.tint});
    }
    const std::int64_t end = rows_.empty() ? 0 : tile.first_direction + tile.direction_count;
    for (std::int64_t first = tile.first_direction; first < end;) {
      if (ceil_div(end - first, lanes) >= slice_packs) {
        multiply_slice<slice_packs>(glint, grid, first, end - first, out);
        first += std::int64_t{slice_packs} * lanes;
      } else {
        multiply_slice<1>(glint, grid, first, end - first, out);
        first += lanes;
      }
    }
    clear();
  }

  std::vector<Visit> visits_;
  std::vector<Column> columns_;
  std::vector<State> states_;
  std::vector<Entry> entries_;
  std::vector<Row> rows_;
  std::vector<Pack> values_;
  std::uint32_t column_count_ = 0;
  std::size_t entry_count_ = 0;
  std::uint32_t slots_[slot_count] = {};
};

inline void execute(Isa /*isa*/, const GlintTiles& task, std::int64_t first, std::int64_t count) {
  thread_local const auto product = std::make_unique<SparseProduct>();
  for (std::int64_t tile = first; tile < first + count; ++tile) {
    product->evaluate(task.glint, task.grid, task.tile(tile), task.out);
  }
}

}  // namespace glintkit::detail::cpu::GLINTKIT_ISA
