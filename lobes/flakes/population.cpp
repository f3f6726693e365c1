// Finds the size law for a spread, and an outline's reach.
#include "lobes/flakes/make_population.h"
#include "lobes/flakes/one_by_one.h"

namespace glintkit::detail {

namespace {

/// The mean of t'^-power, for t' uniform from the least rank to 1.
double mean_power(double power) {
  const double log_least = std::log(double{SizeLaw::least_rank});
  const double exponent = 1 - power;
  const double integral = exponent == 0 ? -log_least : -std::expm1(exponent * log_least) / exponent;
  return integral / (1 - double{SizeLaw::least_rank});
}

SizeLaw law_of(double xi) {
  const double gain = 1 / (mean_power(xi) - 1);
  const double mean_square = square(gain) * (mean_power(2 * xi) - 2 * mean_power(xi) + 1);
  const double largest = gain * (std::pow(double{SizeLaw::least_rank}, -xi) - 1);
  return {static_cast<float>(xi), static_cast<float>(gain), static_cast<float>(mean_square),
          static_cast<float>(largest)};
}

SizeLaw law_with_spread(double spread) {
  // At the lowest xi, flakes are equal but for the 3% that are fading in or out. Near 0 a float
  // cannot hold t'^-xi - 1.
  constexpr double least_magnitude = 5e-4;
  double low = -32, high = 1;
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    const double xi = std::copysign(max(abs(middle), least_magnitude), middle);
    (law_of(xi).mean_square < 1 + square(spread) ? low : high) = middle;
  }
  return law_of(std::copysign(max(abs(low), least_magnitude), low));
}

}  // namespace

Population make_population(double size_spread, FlakeShape shape, std::uint32_t seed) {
  const SizeLaw sizes = law_with_spread(size_spread);
  // A corner lies this many radii from the middle, at most. wide_image's ellipse reaches at most
  // 1.2 radii further than the pixel's, and has no corners until the radius is 1.5 pixels.
  const float corner = shape == irregular_flakes ? 1.75F : shape == hexagonal_flakes ? 1.1F : 1;
  const float reach = 1.2F * corner + (corner - 1) / 1.5F;
  return {sizes,
          {shape != round_flakes, shape == irregular_flakes ? 0.3F : 0, reach},
          random_word(seed, 0U)};
}

FlakesOneByOne::FlakesOneByOne(const FlakesModel& model) : flakes(model) {
  const auto away_from = [](double pole, double gap, double xi) {
    return pole + std::copysign(max(abs(xi - pole), gap), xi - pole);
  };
  sizes = law_of(away_from(0.5, 2e-3, away_from(0, 0.02, model.population.sizes.xi)));
  count_gain = sizes.mean_square / model.population.sizes.mean_square;
}

}  // namespace glintkit::detail
