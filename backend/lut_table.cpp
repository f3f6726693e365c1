#include "backend/lut_table.h"

#include <algorithm>

namespace glintkit {

LutTable::LutTable(LutShape shape, float alpha, std::vector<std::uint16_t> halves)
    : shape_(shape), alpha_(alpha), halves_(std::move(halves)) {
  // The CPU loads 64 words from the start of any row, however short.
  constexpr int slack = 64;
  const std::int64_t texels = shape.texels();
  const int last = shape.resolution - 1;
  pairs_.resize(texels + std::int64_t{shape.rows} * shape.resolution + slack);
  for (std::int64_t first = 0; first < texels; first += shape.resolution) {
    const std::uint16_t* row = &halves_[first];
    for (int k = 0; k < last; ++k) {
      pairs_[first + k] = row[k] | (std::uint32_t{row[k + 1]} << 16U);
    }
    pairs_[first + last] = row[last] * 0x10001U;
  }
  largest_half_ = std::ranges::max(halves_);
}

float LutTable::largest_cell_value() const {
  return max(square(from_half(std::uint32_t{largest_half_})), 1 / (pi * square(alpha_)));
}

LutView LutTable::view_on(int gpu, const Upload& upload) const {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<std::uint32_t>& copy = gpu_copies_[gpu];
  if (!copy) {
    copy = upload(pairs_);
  }
  return {copy.get(), shape_, alpha_};
}

}  // namespace glintkit
