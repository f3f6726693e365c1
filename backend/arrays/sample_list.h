// Arrays that broadcast against each other, addressed by one sample index and never expanded.
#pragma once

#include <array>
#include <span>

#include "backend/arrays/output.h"
#include "model/microfacet/directions.h"

namespace glintkit::detail {

inline constexpr int max_rank = 8;

/// The axes that remain once neighbours with compatible strides are merged. Axis 0 is the fastest.
struct Axes {
  int rank;
  std::int64_t extent[max_rank];
  std::uint64_t reciprocal[max_rank];  // floor((2^64 - 1) / extent)

  /// Takes the coordinate on `axis` off the index.
  GLINTKIT_INLINE std::int64_t peel(std::int64_t& index, int axis) const {
#ifdef __CUDA_ARCH__
    // A GPU has no divider. The product is the quotient, or one less.
    auto quotient = static_cast<std::int64_t>(__umul64hi(index, reciprocal[axis]));
    quotient += index - quotient * extent[axis] >= extent[axis] ? 1 : 0;
#else
    const std::int64_t quotient = index / extent[axis];
#endif
    const std::int64_t coordinate = index - quotient * extent[axis];
    index = quotient;
    return coordinate;
  }
};

struct Operand {
  const float* data;
  std::int64_t stride[max_rank];
  std::int64_t component_offset[4];
  int components;
  int memory;

  /// True if the samples lie in C order with no gaps.
  bool is_packed(const Axes& axes) const;
  /// The same operand in that order, with sample 0 at `first`.
  Operand packed_at(const float* first, const Axes& axes) const;
  /// The offsets from `data` of the lowest float read, and of one past the highest.
  std::pair<std::int64_t, std::int64_t> span(const Axes& axes) const;
};

template <int N>
struct Cursor {
  const float* sample[N];
  std::int64_t left_in_row;  // samples from this one on that are evenly spaced along axis 0
};

template <int Capacity>
struct ListOf {
  static constexpr int capacity = Capacity;
  /// The operands of a plain lobe, in their order.
  enum Role : std::uint8_t { light, view, uv, footprint };

  Axes axes;
  Operand operands[Capacity];
  int operand_count;
  std::int64_t begin;  // the range of sample indices to work on; `begin` goes to output 0
  std::int64_t count;

  /// Where N operands, from `first` on, hold sample `begin + i`.
  template <int N>
  GLINTKIT_INLINE Cursor<N> locate(std::int64_t i, int first = 0) const {
    std::int64_t index = begin + i;
    Cursor<N> cursor;
    const std::int64_t fastest = axes.rank > 1 ? axes.peel(index, 0) : index;
    cursor.left_in_row = axes.extent[0] - fastest;
    for (int n = 0; n < N; ++n) {
      cursor.sample[n] = operands[first + n].data + fastest * operands[first + n].stride[0];
    }
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int axis = 1; axis < axes.rank; ++axis) {
      const std::int64_t coordinate = axis + 1 < axes.rank ? axes.peel(index, axis) : index;
      for (int n = 0; n < N; ++n) {
        cursor.sample[n] += coordinate * operands[first + n].stride[axis];
      }
    }
    return cursor;
  }

  GLINTKIT_INLINE Vec3<float> vector_at(Role role, const float* sample) const {
    const auto& offset = operands[role].component_offset;
    return {sample[0], sample[offset[1]], sample[offset[2]]};
  }
  GLINTKIT_INLINE Vec2<float> uv_at(const float* sample) const {
    return {sample[0], sample[operands[uv].component_offset[1]]};
  }
  GLINTKIT_INLINE Footprint<float> footprint_at(const float* sample) const {
    const auto& offset = operands[footprint].component_offset;
    return {{sample[0], sample[offset[1]]}, {sample[offset[2]], sample[offset[3]]}};
  }

  GLINTKIT_INLINE ListOf part(std::int64_t first, std::int64_t samples) const {
    ListOf list = *this;
    list.begin += first;
    list.count = samples;
    return list;
  }

  /// A list of one operand.
  ListOf<4> only(int operand) const { return {axes, {operands[operand]}, 1, begin, count}; }
};
using SampleList = ListOf<4>;

/// An array whose last axes, of shape `item`, hold one sample's vector or matrix. A number has
/// none.
struct Argument {
  const char* name;
  const ArrayView* array;
  Shape item;
};

/// In the order of SampleList's roles.
inline std::array<Argument, 4> glint_arguments(const ArrayView& light, const ArrayView& view,
                                               const ArrayView& uv, const ArrayView& footprint) {
  return {{{"light", &light, {3}},
           {"view", &view, {3}},
           {"uv", &uv, {2}},
           {"footprint", &footprint, {2, 2}}}};
}

/// The shape that the arguments broadcast to. Throws if there is none.
Shape broadcast_shape(std::span<const Argument> arguments);

/// Fills an operand for each argument, and the axes that they share. Returns the samples' count.
std::int64_t lay_out(std::span<const Argument> arguments, Axes& axes, std::span<Operand> operands);

template <class List = SampleList>
List sample_list(std::span<const Argument> arguments) {
  List list{.operand_count = static_cast<int>(arguments.size())};
  list.count = lay_out(arguments, list.axes, list.operands);
  return list;
}

/// Copies the samples of operand 0 into C order.
struct PackSamples {
  SampleList list;
  float* packed;

  GLINTKIT_INLINE void operator()(std::int64_t i) const {
    const Operand& operand = list.operands[0];
    const float* sample = list.locate<1>(i).sample[0];
    for (int c = 0; c < operand.components; ++c) {
      packed[i * operand.components + c] = sample[operand.component_offset[c]];
    }
  }
};

}  // namespace glintkit::detail
