#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace glintkit::detail {

/// JPEG rings around clipped areas, so the last two 8-bit codes count as clipped too.
inline constexpr float clip_margin = 0.98F;

/// For each channel, the value at which pixels pile up because the sensor is full, or infinity.
/// An empty mask uses every pixel.
std::array<float, 3> clipping_levels(std::span<const float> pixels, int channels,
                                     std::span<const std::uint8_t> mask);

}  // namespace glintkit::detail
