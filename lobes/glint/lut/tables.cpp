#include "lobes/glint/lut/tables.h"

#include <algorithm>
#include <bit>

#include "lobes/glint/slope_filter.h"

namespace glintkit::detail {
namespace {

/// Of a table with a last level of zeros.
std::int64_t padded_texels(const LutShape& shape) {
  return texel_count(shape) + std::int64_t{shape.rows} * shape.resolution;
}

/// Each texel with its right neighbour, in rows that start `pitch` words apart.
void write_pairs(const std::vector<std::uint16_t>& halves, int size, std::uint32_t* words,
                 std::int64_t pitch) {
  for (std::int64_t first = 0; first < std::ssize(halves); first += size, words += pitch) {
    const std::uint16_t* row = &halves[first];
    for (int k = 0; k < size; ++k) {
      words[k] = row[k] | (std::uint32_t{row[std::min(k + 1, size - 1)]} << 16U);
    }
  }
}

std::vector<std::uint32_t> pairs_of(const std::vector<std::uint16_t>& halves, LutShape shape) {
  // The CPU loads 64 words from the start of any row, however short.
  constexpr int slack = 64;
  std::vector<std::uint32_t> words(padded_texels(shape) + slack);
  write_pairs(halves, shape.resolution, words.data(), shape.resolution);
  return words;
}

}  // namespace

LutTables::LutTables(LutShape shape, float alpha, std::vector<std::uint16_t> halves)
    : LutTable(shape, alpha, std::move(halves)),
      pairs_(pairs_of(halves_, shape)),
      largest_half_(std::ranges::max(halves_)) {}

float LutTables::largest_cell_value() const {
  return max(square(from_half(std::uint32_t{largest_half_})), 1 / (pi * square(alpha_)));
}

int LutTables::last_mip() const {
  return static_cast<int>(std::bit_width(static_cast<unsigned>(shape_.resolution))) - 1;
}

std::vector<std::uint16_t> LutTables::mip(int mip) const {
  const int resolution = shape_.resolution;
  const int size = resolution >> mip;
  std::vector<std::uint16_t> means;
  for (std::int64_t first = 0; first < texel_count(shape_); first += resolution) {
    for (int part = 0; part < size; ++part) {
      // In units of 1 / size of a texel, where every edge is a whole number.
      const int start = part * resolution;
      const int end = start + resolution;
      float sum = 0;
      for (int k = start / size; k * size < end; ++k) {
        const int overlap = std::min(end, (k + 1) * size) - std::max(start, k * size);
        sum += static_cast<float>(overlap) * from_half(std::uint32_t{halves_[first + k]});
      }
      means.push_back(to_half(sum / static_cast<float>(resolution)));
    }
  }
  return means;
}

const Table& LutTables::mip_pairs() const {
  const std::scoped_lock lock(mutex_);
  if (!mip_pairs_) {
    std::vector<std::uint32_t> words(2 * padded_texels(shape_));
    for (int level = 0; level <= last_mip(); ++level) {
      const int size = shape_.resolution >> level;
      const auto start =
          static_cast<int>(LutMips::mip_start(view().reach, static_cast<float>(size)));
      write_pairs(mip(level), size, &words[start], std::int64_t{2} * shape_.resolution);
    }
    mip_pairs_ = std::make_unique<Table>(std::move(words));
  }
  return *mip_pairs_;
}

const Table& LutTables::row_sums() const {
  const std::scoped_lock lock(mutex_);
  if (!row_sums_) {
    const float both_signs = 2 * lut_reach(alpha_) / view().reach;
    std::vector<float> sums(padded_texels(shape_));
    for (std::int64_t i = 0; i < texel_count(shape_); ++i) {
      sums[i] = (i % shape_.resolution > 0 ? sums[i - 1] : 0) +
                both_signs * from_half(std::uint32_t{halves_[i]});
    }
    row_sums_ = std::make_unique<Table>(sums);
  }
  return *row_sums_;
}

}  // namespace glintkit::detail
