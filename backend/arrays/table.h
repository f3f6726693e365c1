#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "backend/arrays/output.h"

namespace glintkit::detail {

/// Words that kernels look up, with a copy on each GPU that has needed them. It never changes, so
/// threads may share it.
class Table {
 public:
  explicit Table(std::vector<std::uint32_t> words) : words_(std::move(words)) {}
  explicit Table(std::span<const float> floats) : words_(floats.size()) {
    std::memcpy(words_.data(), floats.data(), floats.size_bytes());
  }

  const std::uint32_t* data() const { return words_.data(); }

  /// `upload` makes that GPU's copy, once.
  template <class Upload>
  const std::shared_ptr<void>& copy_on(int gpu, const Upload& upload) const {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<void>& copy = gpu_copies_[gpu];
    if (!copy) {
      copy = upload(words_);
    }
    return copy;
  }

 private:
  std::vector<std::uint32_t> words_;
  mutable std::mutex mutex_;
  mutable std::map<int, std::shared_ptr<void>> gpu_copies_;
};

}  // namespace glintkit::detail
