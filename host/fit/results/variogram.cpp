#include "host/fit/results/variogram.h"

#include <Eigen/Cholesky>

#include "backend/support/threads.h"

namespace glintkit::detail {

void Variogram::add(const Variogram& other, double weight) {
  for (std::size_t i = 0; i < lags.size(); ++i) {
    halved_squares[i] += weight * other.halved_squares[i];
    pairs[i] += weight * other.pairs[i];
  }
}

std::vector<Variogram> variograms(const PreparedPhotograph& shot, double blur,
                                  const std::function<double(float, float)>& trend) {
  const std::vector<float>& pixels = shot.luminance.pixels;
  const int width = shot.frame.width;
  std::vector<Variogram> all(shot.blocks.size());
  parallel_for_each(std::ssize(all), 1, [&](std::int64_t b) {
    const auto& [x, y] = shot.blocks[b].centre;
    for (std::size_t i = 0; i < Variogram::lags.size() && Variogram::lags[i] <= max(7 * blur, 4.0);
         ++i) {
      const int lag = Variogram::lags[i];
      for (const Vec2<int>& step : {Vec2{lag, 0}, Vec2{0, lag}}) {
        const double rise =
            trend(x + static_cast<float>(step.x), y + static_cast<float>(step.y)) - trend(x, y);
        Rectangle area = shot.blocks[b].area;
        area.width = std::min(area.width, width - step.x - area.x);
        area.height = std::min(area.height, shot.frame.height - step.y - area.y);
        double squares = 0;
        int pairs = 0;
        area.each_pixel(width, [&](int, int, std::int64_t at) {
          const double difference =
              pixels[at + std::int64_t{step.y} * width + step.x] - pixels[at] - rise;
          squares += std::isnan(difference) ? 0 : square(difference);
          pairs += std::isnan(difference) ? 0 : 1;
        });
        all[b].halved_squares[i] += squares / 2;
        all[b].pairs[i] += pairs;
      }
    }
  });
  return all;
}

double sparkle_power(const Variogram& variogram) {
  // Under a Gaussian blur, the variogram is noise + variance (1 - exp(-lag^2 / 4 blur^2)).
  const auto count = std::ranges::count_if(variogram.pairs, [](double pairs) { return pairs > 0; });
  Eigen::VectorXd measured(count);
  Eigen::VectorXd lags(count);
  for (Eigen::Index i = 0; i < count; ++i) {
    measured[i] = variogram.halved_squares[i] / variogram.pairs[i];
    lags[i] = Variogram::lags[i];
  }
  double least = INFINITY;
  double power = 0;
  for (int step = 0; count >= 3 && step < 1800; ++step) {
    const double blur = 0.35 * std::exp(0.002 * step);
    Eigen::MatrixX2d shapes = Eigen::MatrixX2d::Ones(count, 2);
    shapes.col(1) = 1 - (-lags.array().square() / (4 * square(blur))).exp();
    Eigen::Vector2d sizes =
        (shapes.transpose() * shapes).ldlt().solve(shapes.transpose() * measured);
    if (sizes[0] < 0) {
      sizes << 0, shapes.col(1).dot(measured) / shapes.col(1).squaredNorm();
    }
    if (const double cost = (shapes * sizes - measured).squaredNorm();
        cost < least && 2 * blur < lags[count - 1]) {
      least = cost;
      power = sizes[1] * max(4 * pi * square(blur), 1.0);
    }
  }
  return max(power, 0.0);
}

}  // namespace glintkit::detail
