// The numbers that the fit matches, taken from histograms.
#pragma once

#include <Eigen/Core>

#include "backend/simulation/simulator.h"

namespace glintkit::detail {

struct Statistic {
  enum class Kind : std::uint8_t {
    mean,     // log of the mean brightness: across rings, the shape of the lobes
    median,   // of log brightness: what lies between the sparkles
    spacing,  // log of the gap between two quantiles of log brightness: spread and tails
    energy,   // log of the mean absolute contrast: across scales, blur and noise
  };

  Kind kind;
  int scale, ring;
  double lower, upper;  // the quantiles of a spacing
  double pixels;
  int shot = 0;

  bool is_level() const { return kind == Kind::mean || kind == Kind::median; }

  /// Statistics of one family, in one photograph, are taken to share a model error.
  int family() const;
};

/// Those for which the photograph has enough pixels.
std::vector<Statistic> choose_statistics(const SparkleBins& bins, const Histograms& photograph);

Eigen::VectorXd measure(const std::vector<Statistic>& statistics, const Histograms& histograms);

}  // namespace glintkit::detail
