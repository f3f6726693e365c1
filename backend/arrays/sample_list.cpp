#include "backend/arrays/sample_list.h"

#include <algorithm>
#include <limits>

#include "backend/support/errors.h"

namespace glintkit::detail {
namespace {

constexpr double max_samples = 0x1p48;

std::size_t sample_rank(const Argument& argument) {
  const Shape& shape = argument.array->shape;
  if (shape.size() < argument.item.size() ||
      !std::equal(argument.item.rbegin(), argument.item.rend(), shape.rbegin())) {
    throw std::invalid_argument(text(argument.name, " has shape ", shape, ", but must have (..., ",
                                     text(argument.item).substr(1)));
  }
  return shape.size() - argument.item.size();
}

/// Along the axis that is `from_end` before the last sample axis; 0 where it is broadcast.
std::int64_t stride_along(const Argument& argument, std::size_t from_end) {
  const std::size_t rank = sample_rank(argument);
  if (from_end >= rank || argument.array->shape[rank - 1 - from_end] == 1) {
    return 0;
  }
  return argument.array->strides[rank - 1 - from_end];
}

Operand operand_of(const Argument& argument) {
  const Shape& strides = argument.array->strides;
  Operand operand{};
  operand.data = argument.array->data;
  operand.memory = argument.array->memory;
  operand.components = static_cast<int>(element_count(argument.item));
  for (int c = 1; c < operand.components; ++c) {
    const std::int64_t row = c / argument.item.back();
    operand.component_offset[c] =
        c % argument.item.back() * strides.back() + (row > 0 ? row * strides.end()[-2] : 0);
  }
  return operand;
}

}  // namespace

Shape broadcast_shape(std::span<const Argument> arguments) {
  Shape shape;
  for (const Argument& argument : arguments) {
    const std::size_t rank = sample_rank(argument);
    shape.insert(shape.begin(), rank - std::min(rank, shape.size()), 1);
    for (std::size_t axis = 0; axis < rank; ++axis) {
      const std::int64_t own = argument.array->shape[axis];
      std::int64_t& common = shape[shape.size() - rank + axis];
      if (own != 1 && common != 1 && own != common) {
        std::string shapes;
        for (const Argument& each : arguments) {
          shapes += text(shapes.empty() ? "" : ", ", each.name, " ", each.array->shape);
        }
        throw std::invalid_argument("these shapes do not broadcast: " + shapes);
      }
      common = own == 1 ? common : own;
    }
  }
  const double samples = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
  require(samples <= max_samples, "shape ", shape, " has more than 2^48 samples");
  return shape;
}

std::int64_t lay_out(std::span<const Argument> arguments, Axes& axes, std::span<Operand> operands) {
  require(arguments.size() <= operands.size(), "a call takes at most ", operands.size(),
          " arrays, but this one has ", arguments.size());
  const Shape shape = broadcast_shape(arguments);
  const std::int64_t count = element_count(shape);
  std::ranges::transform(arguments, operands.begin(), operand_of);
  for (std::size_t from_end = 0; from_end < shape.size() && count > 0; ++from_end) {
    const std::int64_t extent = shape[shape.size() - 1 - from_end];
    if (extent == 1) {
      continue;
    }
    bool continues = axes.rank > 0;
    for (int n = 0; n < std::ssize(arguments) && continues; ++n) {
      continues = stride_along(arguments[n], from_end) ==
                  operands[n].stride[axes.rank - 1] * axes.extent[axes.rank - 1];
    }
    if (continues) {
      axes.extent[axes.rank - 1] *= extent;
      continue;
    }
    require(axes.rank < max_rank, "the arrays broadcast along more than ", max_rank,
            " separate axes; reshape them to fewer");
    for (int n = 0; n < std::ssize(arguments); ++n) {
      operands[n].stride[axes.rank] = stride_along(arguments[n], from_end);
    }
    axes.extent[axes.rank++] = extent;
  }
  if (axes.rank == 0) {
    axes.extent[axes.rank++] = 1;
  }
  for (int axis = 0; axis < axes.rank; ++axis) {
    axes.reciprocal[axis] = std::numeric_limits<std::uint64_t>::max() / axes.extent[axis];
  }
  return count;
}

Operand Operand::packed_at(const float* first, const Axes& axes) const {
  Operand packed = *this;
  packed.data = first;
  std::iota(packed.component_offset, packed.component_offset + components, 0);
  std::exclusive_scan(axes.extent, axes.extent + axes.rank, packed.stride, std::int64_t{components},
                      std::multiplies<>());
  return packed;
}

bool Operand::is_packed(const Axes& axes) const {
  const Operand packed = packed_at(data, axes);
  return (axes.extent[0] == 1 || std::equal(stride, stride + axes.rank, packed.stride)) &&
         std::equal(component_offset, component_offset + components, packed.component_offset);
}

std::pair<std::int64_t, std::int64_t> Operand::span(const Axes& axes) const {
  auto [low, high] = std::ranges::minmax(std::span(component_offset, components));
  for (int axis = 0; axis < axes.rank; ++axis) {
    (stride[axis] < 0 ? low : high) += stride[axis] * (axes.extent[axis] - 1);
  }
  return {low, high + 1};
}

}  // namespace glintkit::detail
