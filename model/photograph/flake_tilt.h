// Real flakes: small mirrors under a flat coat, whose slopes follow Student's t.
#pragma once

#include "model/microfacet/alpha.h"
#include "model/microfacet/directions.h"

namespace glintkit::detail {

struct BuriedFlakes {
  double index;  // of the coat; 1 for none
  Alpha scale;   // of the slopes: their alpha, if they are Gaussian
  double tail;   // 2 over the degrees of freedom: 0 is Beckmann's distribution, and 1 is GGX

  /// The light and the view inside the coat.
  Directions<double> refracted(const Directions<float>& d) const {
    const auto inside = [this](const Vec3<float>& w) {
      const Vec2<double> across{w.x / index, w.y / index};
      return Vec3<double>{across.x, across.y, sqrt(max(1 - dot(across, across), 1e-12))};
    };
    return directions(inside(d.l), inside(d.v));
  }

  /// The share of light that crosses the coat's surface, by Fresnel's equations.
  double transmittance(double outside_cosine, double inside_cosine) const {
    const auto reflected = [](double a, double b) { return square((a - b) / (a + b)); };
    return 1 - (reflected(outside_cosine, index * inside_cosine) +
                reflected(index * outside_cosine, inside_cosine)) /
                   2;
  }

  double ndf(const Vec3<double>& h) const {
    const double x = scale.stretched2(h) / square(h.z);
    const double exponent = tail > 1e-6 ? (1 + 1 / tail) * std::log1p(tail * x) : x;
    return scale.peak * std::exp(-exponent) / square(square(h.z));
  }

  /// What the coat lets in and out again, over the same along the normal.
  double passage(const Directions<float>& d) const {
    const Directions<double> inside = refracted(d);
    return transmittance(d.l.z, inside.l.z) * transmittance(d.v.z, inside.v.z) /
           square(transmittance(1, 1));
  }

  /// Without `passage`, and up to a constant factor.
  double brdf(const Directions<float>& d) const {
    const Directions<double> inside = refracted(d);
    return ndf(inside.h) * inside.v_cavity() / square(index);
  }

  /// The chance that a flake mirrors a lamp of unit solid angle into the camera.
  double chance_lit(const Directions<float>& d) const {
    const Directions<double> inside = refracted(d);
    const double solid_angle = d.l.z / (square(index) * inside.l.z);
    return ndf(inside.h) * inside.h.z * solid_angle / (4 * inside.l_dot_h);
  }
};

}  // namespace glintkit::detail
