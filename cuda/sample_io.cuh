// Reads one sample of a bare lobe's list.
#pragma once

#include <algorithm>

#include "cuda/runtime.cuh"

namespace glintkit::detail::cuda {

struct Sample {
  Vec3<float> light, view;
  Vec2<float> uv;
  Footprint<float> footprint;
};

/// Whole arrays in C order need no strides, and a UV or a footprint is one load.
inline bool is_plain(const SampleList& list) {
  return std::ranges::all_of(list.operands, [&](const Operand& operand) {
    const std::uintptr_t alignment = operand.components == 3 ? 4 : 4 * operand.components;
    return operand.is_packed(list.axes) &&
           reinterpret_cast<std::uintptr_t>(operand.data) % alignment == 0;
  });
}

__device__ inline Sample read_sample(const SampleList& list, bool plain, std::int64_t i) {
  if (plain) {
    const auto item = [&](SampleList::Role role, auto kind) {
      return reinterpret_cast<const decltype(kind)*>(list.operands[role].data) + (list.begin + i);
    };
    return {*item(SampleList::light, Vec3<float>{}), *item(SampleList::view, Vec3<float>{}),
            same_bits<Vec2<float>>(__ldcs(item(SampleList::uv, float2{}))),
            same_bits<Footprint<float>>(__ldcs(item(SampleList::footprint, float4{})))};
  }
  const Cursor<4> cursor = list.locate<4>(i);
  return {list.vector_at(SampleList::light, cursor.sample[0]),
          list.vector_at(SampleList::view, cursor.sample[1]), list.uv_at(cursor.sample[2]),
          list.footprint_at(cursor.sample[3])};
}

}  // namespace glintkit::detail::cuda
