#include <glintkit/capture.h>

#include <algorithm>

#include "backend/support/errors.h"

void glintkit::check_photograph_size(std::int64_t width, std::int64_t height) {
  using detail::require;
  require(std::min(width, height) >= 64, "the photograph is ", width, " x ", height,
          " pixels, too small to fit: it needs 64 on each side");
  require(std::max(width, height) <= 32768 && width * height <= 210'000'000, "the photograph is ",
          width, " x ", height, " pixels; the limits are 32,768 on a side and 210 million in all");
}
