// The flakes of docs/flakes.md's definition, drawn without the constant-time form's approximations.
// A fit matches these, since a few percent in one ring's variance would bend the lobe that it
// finds. They have the right statistics for one light and one pixel size, and do not outlast
// either.
//
// A cell as large as a pixel draws its lit flakes in falling order of size, by the series of
// LePage: the ranks are the arrival times of a Poisson process. Those after the first few are
// small, and become one deviate with their mean, variance and skew. So the cost is constant, and
// every value is continuous in the parameters.
#pragma once

#include "lobes/flakes/model.h"

namespace glintkit::detail {

struct FlakesOneByOne {
  static constexpr int drawn_singly = 4;

  FlakesModel flakes;
  SizeLaw sizes;     // the flakes' own, but off the poles of `rest_beyond`
  float count_gain;  // makes up for that in the variance

  explicit FlakesOneByOne(const FlakesModel& model);

  /// What one cell adds to D, beyond its mean, at the pixel on each of its corners.
  template <class Real>
  GLINTKIT_INLINE void cell(Bits<Real> key, const Footprint<Real>& footprint,
                            const Directions<Real>& d, const NdfOptions<Real>& options,
                            HuedNdf<Real>* corners) const {
    const Real mean = flakes.mean_ndf(d);
    const Real angle2 = flakes.angle2 + flakes.angle2_of_light(options.light_radius_deg);
    // A flake's strength is 1 - soft (1 - u^2), for a uniform u. That is the bump (1 - t^2)^2 under
    // a point light, and the same for every mirror under a wide lamp.
    const Real soft = flakes.angle2 / angle2;
    const Real strength = 1.0F - soft * (2 / 3.0F);
    const Real strength2 = polynomial(soft, 1.0F, -4 / 3.0F, 8 / 15.0F);
    const Real strength3 = polynomial(soft, 1.0F, -2.0F, 8 / 5.0F, -16 / 35.0F);
    const Real area = abs(footprint.dx.x * footprint.dy.y - footprint.dx.y * footprint.dy.x);
    const Real lit = flakes.density * area * mean * d.h.z * angle2 * (pi * square(pi / 180));
    const Real count = clamp(lit * count_gain * strength2 / square(strength), 1e-9F, 1e9F);

    const auto uniform = [](Real number) { return number * 0x1p-32F + 0.5F; };
    const auto add = [&](const HuedNdf<Real>& light, Real right, Real down) {
      const HuedNdf<Real> low = light * down, high = light * (1.0F - down);
      corners[0] = corners[0] + high * (1.0F - right);
      corners[1] = corners[1] + high * right;
      corners[2] = corners[2] + low * (1.0F - right);
      corners[3] = corners[3] + low * right;
    };
    GLINTKIT_UNROLL
    for (int n = 0; n < 4; ++n) {
      corners[n] = {0.0F, {0.0F, 0.0F}};
    }
    const Real per_arrival = (1 - SizeLaw::least_rank) / count;
    Real rank = SizeLaw::least_rank, size = 0.0F;
    for (std::uint32_t n = 0; n < drawn_singly && any(rank < 1.0F); ++n) {
      const Bits<Real> word = scramble(key + n * 0x9E3779B9U);
      rank = min(rank + exponential<Real>(word) * per_arrival, 1.0F);
      size = select(rank < 1.0F, sizes.size(rank), 0.0F);
      const Real light = size * (1.0F - soft * (1.0F - square(uniform(number_of<2, Real>(word)))));
      const Vec2<Real> hue = options.with_hues ? hue_of<Real>(word) : Vec2<Real>{0.0F, 0.0F};
      add({light, hue * light}, share_at(uniform(number_of<0, Real>(word))),
          share_at(uniform(number_of<1, Real>(word))));
    }

    Real rest_mean = 0.0F;
    if (any(rank < 1.0F)) {
      const Vec2<Real> moments = rest_beyond(rank, size);
      rest_mean = moments.x * strength * count;
      const Real deviation = sqrt(moments.y * strength2 * count);
      // Their third moment lies between those of equal flakes and of flakes as large as the last.
      const Real typical = sqrt(size * moments.y / (moments.x + 1e-20F)) * strength3 / strength2;
      const Real skew = min(typical / (deviation + 1e-20F), 1.5F) * (1 / 6.0F);
      add_rest(scramble(key - 0x9E3779B9U), deviation, skew, options.with_hues, corners);
    }
    const Real gain = flakes.sparkle * mean / (count * strength);
    GLINTKIT_UNROLL
    for (int n = 0; n < 4; ++n) {
      corners[n].plain = corners[n].plain + 0.25F * (rest_mean - count * strength);
      corners[n] = corners[n] * gain;
    }
  }

 private:
  /// A series takes the short waits, which 1 - u would round to zero.
  template <class Real>
  GLINTKIT_INLINE static Real exponential(Bits<Real> word) {
    const Real u = (from_signed<Real>(word >> 1U) + 0.5F) * 0x1p-31F;
    return select(u < 0.02F, u * polynomial(u, 1.0F, 1 / 2.0F, 1 / 3.0F),
                  log2(1.00000012F - u) * (-1 / log2_e));
  }

  /// Of a flake's light, for the pixel on the far side of the cell. This filter is as wide as the
  /// lobe's, and loses no light.
  template <class Real>
  GLINTKIT_INLINE static Real share_at(Real place) {
    return square(place) * (3.0F - 2.0F * place);
  }

  /// The integrals of size and of size^2 over the ranks beyond this one, which has this size.
  template <class Real>
  GLINTKIT_INLINE Vec2<Real> rest_beyond(Real rank, Real size) const {
    const Real power = size * (1 / sizes.gain) + 1.0F;  // rank^-xi
    const Real first = (1.0F - rank * power) * (1 / (1 - sizes.xi));
    const Real second = (1.0F - rank * square(power)) * (1 / (1 - 2 * sizes.xi));
    const float unit = sizes.gain / (1 - SizeLaw::least_rank);
    const Vec2<Real> moments{
        max((first - (1.0F - rank)) * unit, 0.0F),
        max((second - 2.0F * first + (1.0F - rank)) * (unit * sizes.gain), 0.0F)};
    return select(rank < 1.0F, moments, {0.0F, 0.0F});
  }

  /// The skew is a Cornish-Fisher term. Two more deviates stand for where in the cell they lie.
  template <class Real>
  GLINTKIT_INLINE static void add_rest(Bits<Real> word, Real deviation, Real skew, bool with_hues,
                                       HuedNdf<Real>* corners) {
    constexpr float share_deviation = 0.3485F;  // of `share_at`: the root of 13/35 - 1/4
    const Real z = normal_quantile(signed_fraction<Real>(word));
    const Real whole = 0.25F * deviation * (z + skew * (square(z) - 1.0F)) *
                       inverse_sqrt(1.0F + 2.0F * square(skew));
    // These are small beside it, so uniform deviates serve.
    const Real spread = deviation * (1.7320508F * 0x1p-31F);
    const Real right = 0.5F * share_deviation * spread * number_of<0, Real>(word);
    const Real down = 0.5F * share_deviation * spread * number_of<1, Real>(word);
    Vec2<Real> hued{0.0F, 0.0F};
    if (with_hues) {  // each coordinate of a hue has a mean square of a half
      hued = Vec2<Real>{number_of<2, Real>(word), number_of<4, Real>(word)} *
             (0.25F * 0.7071068F * spread);
    }
    GLINTKIT_UNROLL
    for (int n = 0; n < 4; ++n) {
      const Real lean = (n % 2 == 0 ? -right : right) + (n < 2 ? -down : down);
      corners[n] = corners[n] + HuedNdf<Real>{whole + lean, hued};
    }
  }
};

}  // namespace glintkit::detail
