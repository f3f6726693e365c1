// The smooth part of the fit: block means of a photograph against the mean image of a paint.
// It finds the highlight, and gives the sparkle fit its start.
#pragma once

#include <array>

#include "host/fit.h"
#include "host/fit/luminance.h"

namespace glintkit {

struct Block {
  Vec2<float> centre;
  double pixels;
  double luminance;
  std::array<double, 3> rgb;
};

struct Profile {
  std::vector<Block> blocks;  // small near the highlight, large far from it
  Estimate highlight_x, highlight_y;
  Geometry geometry;  // with the highlight there
  float alpha;
  Paint paint;
  double peak;     // of the flake lobe and the base together
  double typical;  // the median brightness
};

/// A coat is sharper than the flakes under it. Left free, it would stand in for smooth flakes.
inline constexpr double least_coat_ratio = 0.01;
inline constexpr double most_coat_ratio = 0.5;
inline constexpr double least_alpha = 0.01;

Profile fit_profile(const Photograph& photograph, const Luminance& luminance);

/// The colour of each lobe that best explains the blocks' colours, given the lobes' luminance.
Colors fit_colors(const Profile& profile, const Appearance& appearance);

}  // namespace glintkit
