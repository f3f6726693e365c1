#include "host/fit/moments/statistics.h"

#include <array>
#include <numeric>

namespace glintkit::detail {
namespace {

using Kind = Statistic::Kind;
using Counts = std::span<const std::uint32_t>;

constexpr double least_pixels = 48;
constexpr double least_tail_pixels = 20;
/// Keeps the log of a spread finite where an image is clipped, or flattened by compression.
constexpr double least_spread = 2e-3;

Counts counts_of(const Histograms& histograms, int scale, Measure measure, int ring) {
  return {&histograms[SparkleBins::first_key(scale, measure, ring)], SparkleBins::bins};
}

double total(Counts counts) { return std::accumulate(counts.begin(), counts.end(), 0.0); }

double quantile(Counts counts, double q) {
  double left = q * total(counts);
  int bin = 0;
  for (; bin + 1 < SparkleBins::bins && counts[bin] <= left; ++bin) {
    left -= counts[bin];
  }
  return SparkleBins::log_ratio(bin + left / std::max<double>(counts[bin], 1));
}

template <class Function>
double mean_of(Counts counts, Function function) {
  double sum = 0;
  for (int bin = 0; bin < SparkleBins::bins; ++bin) {
    sum += counts[bin] * function(SparkleBins::log_ratio(bin + 0.5));
  }
  return sum / std::max(total(counts), 1.0);
}

double value_of(const Statistic& s, const Histograms& histograms) {
  const Measure measure = s.kind == Kind::energy ? Measure::contrast : Measure::brightness;
  const Counts counts = counts_of(histograms, s.scale, measure, s.ring);
  switch (s.kind) {
    case Kind::median:
      return quantile(counts, 0.5);
    case Kind::mean:
      // Of square roots: a few bright glints rule the plain mean, and texture shifts the log's.
      return 2 *
             std::log(mean_of(counts, [](double log_ratio) { return std::exp(log_ratio / 2); }));
    case Kind::spacing:
      return std::log(quantile(counts, s.upper) - quantile(counts, s.lower) + least_spread);
    case Kind::energy:
      break;
  }
  return std::log(mean_of(counts, [](double contrast) { return abs(contrast); }) + least_spread);
}

}  // namespace

int Statistic::family() const {
  return shot * (3 + SparkleBins::max_scales) + static_cast<int>(kind) +
         (kind == Kind::energy ? scale : 0);
}

std::vector<Statistic> choose_statistics(const SparkleBins& bins, const Histograms& photograph) {
  // Gaps between quantiles are nearly independent, where the quantiles themselves move together.
  constexpr std::array quantiles{0.03, 0.2, 0.5, 0.8, 0.95, 0.99};
  std::vector<Statistic> chosen;
  for (int ring = 0; ring < SparkleBins::rings; ++ring) {
    for (int scale = 0; scale < bins.scales; ++scale) {
      const double pixels = total(counts_of(photograph, scale, Measure::contrast, ring));
      if (pixels < least_pixels) {
        continue;
      }
      chosen.push_back({Kind::energy, scale, ring, 0, 0, pixels});
      // The coarser the pixels, the less a texture that the model lacks can move their mean.
      if (scale == std::max(bins.scales - 2, 1) ||
          (scale < bins.scales - 2 &&
           total(counts_of(photograph, scale + 1, Measure::contrast, ring)) < least_pixels)) {
        chosen.push_back({Kind::mean, scale, ring, 0, 0, pixels * (1 << scale)});
      }
      if (scale > 0) {
        continue;
      }
      chosen.push_back({Kind::median, scale, ring, 0, 0, pixels});
      for (std::size_t i = 0; i + 1 < quantiles.size(); ++i) {
        if (pixels * std::min(quantiles[i], 1 - quantiles[i + 1]) >= least_tail_pixels) {
          chosen.push_back({Kind::spacing, scale, ring, quantiles[i], quantiles[i + 1],
                            pixels * (quantiles[i + 1] - quantiles[i])});
        }
      }
    }
  }
  return chosen;
}

Eigen::VectorXd measure(const std::vector<Statistic>& statistics, const Histograms& histograms) {
  Eigen::VectorXd values(std::ssize(statistics));
  for (Eigen::Index i = 0; const Statistic& statistic : statistics) {
    values[i++] = value_of(statistic, histograms);
  }
  return values;
}

}  // namespace glintkit::detail
