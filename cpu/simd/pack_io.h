// Between the caller's arrays and packs.
#pragma once

#include "backend/arrays/grid.h"
#include "cpu/simd/pack_math.h"

namespace glintkit::detail::cpu::GLINTKIT_ISA {

/// Writes the first `count` lanes.
GLINTKIT_INLINE void write_lanes(const OutputView& out, std::int64_t index, Pack values,
                                 std::int64_t count) {
  if (count >= lanes) {
    out.write(index, values);
    return;
  }
#ifdef __AVX512F__
  if (out.precision == Precision::float32) {
    _mm512_mask_storeu_ps(static_cast<float*>(out.data) + index, (1U << count) - 1, values.v);
    return;
  }
#endif
  Pack whole;
  OutputView{&whole, out.precision}.write(0, values);
  std::memcpy(out.from(index).data, &whole, count * out.item_size());
}

/// Pack `part` of the channels laid out sample by sample.
template <int Channels>
GLINTKIT_INLINE Pack interleaved(const Pack* channels, int part) {
  return each_lane<Pack>([&](int lane) {
    const int element = part * lanes + lane;
    return channels[element % Channels].v[element / Channels];
  });
}

/// Writes up to `count` samples from sample `first` on, with their channels side by side.
template <int Channels>
GLINTKIT_INLINE void write_samples(const OutputView& out, std::int64_t first, const Pack* channels,
                                   std::int64_t count) {
#pragma GCC unroll 6
  for (int part = 0; part < Channels; ++part) {
    if (const std::int64_t done = std::int64_t{part} * lanes; done < count * Channels) {
      write_lanes(out, first * Channels + done, interleaved<Channels>(channels, part),
                  count * Channels - done);
    }
  }
}

/// Copies a run of evenly spaced samples into a column for each component.
/// The two common layouts get loops that the compiler vectorises.
template <int Components, class Column>
GLINTKIT_INLINE void read_run(const Operand& operand, const float* __restrict source,
                              Column* __restrict columns, int first, int count) {
  const std::int64_t stride = operand.stride[0];
  if (stride == Components && (Components == 1 || operand.component_offset[1] == 1) &&
      operand.component_offset[Components - 1] == Components - 1) {
    for (std::int64_t i = 0; i < count; ++i) {
      for (int c = 0; c < Components; ++c) {
        columns[c][first + i] = source[i * Components + c];
      }
    }
    return;
  }
  for (int c = 0; c < Components; ++c) {
    const float* component = source + operand.component_offset[c];
    if (stride == 0) {
      for (std::int64_t i = 0; i < count; ++i) {
        columns[c][first + i] = *component;
      }
    } else {
      for (std::int64_t i = 0; i < count; ++i) {
        columns[c][first + i] = component[i * stride];
      }
    }
  }
}

/// A grid's directions from `first` on.
inline Directions<Pack> grid_directions(const Grid& grid, std::int64_t first) {
  Vec3<float> lights[lanes];
  Vec3<float> views[lanes];
  for (int lane = 0; lane < lanes; ++lane) {
    grid.direction(first + lane, lights[lane], views[lane]);
  }
  const auto packed = [](const Vec3<float>* v) -> Vec3<Pack> {
    return {each_lane<Pack>([&](int lane) { return v[lane].x; }),
            each_lane<Pack>([&](int lane) { return v[lane].y; }),
            each_lane<Pack>([&](int lane) { return v[lane].z; })};
  };
  return directions(packed(lights), packed(views));
}

/// Up to `Size` samples of the first N operands, one column for each component.
template <int N, int Size>
class SampleBlock {
 public:
  /// The last pack is filled with copies of the last sample.
  void read(const SampleList& list, std::int64_t first, int count) {
    for (int done = 0; done < count;) {
      const Cursor<N> cursor = list.locate<N>(first + done);
      const auto run = static_cast<int>(lesser(cursor.left_in_row, count - done));
      read_run<3>(list.operands[0], cursor.sample[0], columns_, done, run);
      read_run<3>(list.operands[1], cursor.sample[1], columns_ + 3, done, run);
      if constexpr (N == 4) {
        read_run<2>(list.operands[2], cursor.sample[2], columns_ + 6, done, run);
        read_run<4>(list.operands[3], cursor.sample[3], columns_ + 8, done, run);
      }
      done += run;
    }
    for (int i = count; i % lanes != 0; ++i) {
      copy_sample(*this, count - 1, i);
    }
  }

  GLINTKIT_INLINE void copy_sample(const SampleBlock& source, int from, int to) {
    for (int c = 0; c < column_count; ++c) {
      columns_[c][to] = source.columns_[c][from];
    }
  }

  GLINTKIT_INLINE Vec3<Pack> light(int i) const { return {at(0, i), at(1, i), at(2, i)}; }
  GLINTKIT_INLINE Vec3<Pack> view(int i) const { return {at(3, i), at(4, i), at(5, i)}; }
  GLINTKIT_INLINE Vec2<Pack> uv(int i) const { return {at(6, i), at(7, i)}; }
  GLINTKIT_INLINE Footprint<Pack> footprint(int i) const {
    return {{at(8, i), at(9, i)}, {at(10, i), at(11, i)}};
  }

 private:
  static constexpr int column_count = N == 4 ? 12 : 6;
  using Column = float[Size + lanes];  // a power of two would put every column in one cache set

  GLINTKIT_INLINE Pack at(int column, int i) const { return load<Pack>(&columns_[column][i]); }

  alignas(Pack) Column columns_[column_count];
};

}  // namespace glintkit::detail::cpu::GLINTKIT_ISA
