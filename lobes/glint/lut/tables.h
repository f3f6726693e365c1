#pragma once

#include "backend/arrays/table.h"
#include "lobes/glint/lut_view.h"

namespace glintkit::detail {

/// A LUT with the forms that kernels read. Every Lut is one.
class LutTables : public LutTable {
 public:
  LutTables(LutShape shape, float alpha, std::vector<std::uint16_t> halves);

  static const LutTables& of(const Lut& lut) { return static_cast<const LutTables&>(*lut); }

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
  Table pairs_;
  std::uint16_t largest_half_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<Table> mip_pairs_, row_sums_;
};

}  // namespace glintkit::detail
