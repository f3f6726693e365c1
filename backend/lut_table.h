#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "backend/array.h"
#include "model/lut_view.h"

namespace glintkit {

/// A LUT's values, with the form that kernels read. It never changes, so threads may share it.
class LutTable {
 public:
  /// `halves` is (levels, rows, resolution), finite and not negative.
  LutTable(LutShape shape, float alpha, std::vector<std::uint16_t> halves);

  LutShape shape() const { return shape_; }
  float alpha() const { return alpha_; }
  const std::vector<std::uint16_t>& halves() const { return halves_; }

  LutView view() const { return {pairs_.data(), shape_, alpha_}; }
  /// No cell's value exceeds this.
  float largest_cell_value() const;

  /// The view on a GPU. `upload` makes that GPU's copy, once.
  using Upload = std::function<std::shared_ptr<std::uint32_t>(const std::vector<std::uint32_t>&)>;
  LutView view_on(int gpu, const Upload& upload) const;

 private:
  LutShape shape_;
  float alpha_;
  std::vector<std::uint16_t> halves_;
  std::vector<std::uint32_t> pairs_;
  std::uint16_t largest_half_ = 0;
  mutable std::mutex mutex_;
  mutable std::map<int, std::shared_ptr<std::uint32_t>> gpu_copies_;
};

}  // namespace glintkit
