// The per-pixel steps that draw a simulated photograph's texture.
#pragma once

#include "backend/simulation/frame.h"
#include "model/microfacet/distribution.h"
#include "model/photograph/appearance.h"
#include "model/photograph/pattern.h"

namespace glintkit::detail {

struct TextureImage {
  DrawnTexture texture;
  Frame frame;
  /// Their channels are the z of TextureGains, and z weighted by each coordinate of hue. Cells
  /// write one for each of their corners, and all else writes the first.
  Channels out[4];

  GLINTKIT_INLINE std::uint32_t key() const {
    return random_word(static_cast<std::uint32_t>(texture.replicate), 1U);
  }

  /// In pixels. Nobody knows how a photograph's pixels lie on a lobe's cells, so replicates try
  /// every way, evenly, by the R2 sequence.
  GLINTKIT_INLINE Vec2<float> shift() const {
    return {signed_fraction<float>(0xC13FA9A9U * texture.replicate),
            signed_fraction<float>(0x91E10DA5U * texture.replicate)};
  }

  template <class Real>
  GLINTKIT_INLINE void write(int x, int y, const HuedNdf<Real>& z, int corner = 0) const {
    // The margin may lie past the horizon, and a blur would spread its NaNs.
    out[corner].write(
        x, y,
        select(abs(z.plain) < 1e12F, Vec3<Real>{z.plain, z.hued.x, z.hued.y}, grey<Real>(0.0F)));
  }
};

/// How the flakes at one pixel are lit.
template <class Real>
struct LitPixel {
  SurfacePoint<Real> point;
  Directions<Real> met;
  NdfOptions<Real> options;
  Real mean;  // of D

  GLINTKIT_INLINE LitPixel(const DrawnTexture& texture, const Vec2<Real>& pixel)
      : point(surface_point(texture.geometry, pixel.x, pixel.y)),
        met(texture.lobe.met(point.directions)),
        options{.with_hues = texture.with_hues},
        mean(texture.lobe.ndf(met)) {
    if (texture.lamp_radius_deg > 0) {
      const Geometry& g = texture.geometry;
      const Vec3<float> axis =
          g.light.seen_from(Vec2<float>{g.curvature.apex.x, g.curvature.apex.y});
      const Vec3<Real> ray = g.light.seen_from(point.uv);
      // The solid angles of the lamp, and then of the half vectors that reach it, over a flash's at
      // the sample's middle.
      const Real lamp =
          dot(in_lanes<Real>(normalize(axis)), normalize(ray)) * dot(axis, axis) / dot(ray, ray);
      const Real halves =
          lamp * point.directions.l.z / (square(texture.lobe.index) * met.l.z * met.l_dot_h);
      options.light_radius_deg = texture.lamp_radius_deg * sqrt(clamp(halves, 0.0F, 100.0F));
    }
  }

  /// From D less its mean to the texture.
  GLINTKIT_INLINE Real to_texture() const { return inverse_sqrt(max(mean, 1e-12F)); }
};

template <class Normals>
struct DrawSparkle {
  Normals normals;
  TextureImage image;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const LitPixel<Real> lit(image.texture, image.frame.pixel<Real>(x, y));
    // Neighbours in a thinned frame must still be one footprint apart.
    const auto& [dx, dy] = lit.point.footprint;
    const Vec2<float> step = image.frame.step(), shift = image.shift();
    const Vec2<Real> uv{lit.point.uv.x * (1 / step.x) + shift.x * dx.x + shift.y * dy.x,
                        lit.point.uv.y * (1 / step.y) + shift.x * dx.y + shift.y * dy.y};
    HuedNdf<Real> ndf = normals.textured_ndf(uv, lit.point.footprint, lit.met, lit.options);
    ndf.plain = ndf.plain - lit.mean;
    image.write(x, y, ndf * lit.to_texture());
  }
};

/// Cell (x, y) has pixel (x, y) on its top left corner. JoinCorners follows.
template <class OneByOne>
struct DrawCells {
  OneByOne flakes;
  TextureImage image;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const LitPixel<Real> lit(image.texture, image.frame.pixel<Real>(x, y));
    HuedNdf<Real> corners[4];
    flakes.cell(random_word(pixel_number<Real>(x, y), image.key()), lit.point.footprint, lit.met,
                lit.options, corners);
    GLINTKIT_UNROLL
    for (int n = 0; n < 4; ++n) {
      image.write(x, y, corners[n] * lit.to_texture(), n);
    }
  }
};

/// Gives each pixel the light of its four cells, in place of the first's.
struct JoinCorners {
  Channels corners[4];

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    corners[0].write(x, y,
                     corners[0].read<Real>(x, y) + corners[1].read<Real>(x - 1, y) +
                         corners[2].read<Real>(x, y - 1) + corners[3].read<Real>(x - 1, y - 1));
  }
};

struct DrawPattern {
  Pattern pattern;
  TextureImage image;

  template <class Real>
  GLINTKIT_INLINE void at(int x, int y) const {
    const Vec2<Real> pixel{ramp<Real>(x) + image.shift().x,
                           static_cast<float>(y) + image.shift().y};
    image.write(x, y, pattern.at(pixel, image.key(), image.texture.with_hues));
  }
};

}  // namespace glintkit::detail
