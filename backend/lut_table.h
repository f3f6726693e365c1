#pragma once

#include "backend/table.h"
#include "model/lut_view.h"

namespace glintkit {

/// A LUT's values, with the forms that kernels read. It never changes, so threads may share it.
class LutTable {
 public:
  /// `halves` is (levels, rows, resolution), finite and not negative.
  LutTable(LutShape shape, float alpha, std::vector<std::uint16_t> halves);

  LutShape shape() const { return shape_; }
  float alpha() const { return alpha_; }
  const std::vector<std::uint16_t>& halves() const { return halves_; }

  /// No cell's value exceeds this.
  float largest_cell_value() const;

  /// The last mip along the texel axis, which has one texel.
  int last_mip() const;
  /// (levels, rows, resolution >> mip): the mean of each row over that many equal parts.
  std::vector<std::uint16_t> mip(int mip) const;

  const Table& pairs() const { return pairs_; }
  LutView view() const { return view_of(pairs_.data()); }
  LutView view_of(const std::uint32_t* pairs) const { return {pairs, shape_, alpha_}; }

  // Made at the first call.
  const Table& mip_pairs() const;  // for LutMips
  const Table& row_sums() const;   // for GlintExtras

 private:
  LutShape shape_;
  float alpha_;
  std::vector<std::uint16_t> halves_;
  Table pairs_;
  std::uint16_t largest_half_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<Table> mip_pairs_, row_sums_;
};

}  // namespace glintkit
