// The fit's problem: named parameters in, statistics of simulated photographs out.
#pragma once

#include "host/fit/moments/statistics.h"
#include "host/fit/problem/problem.h"

namespace glintkit::detail {

/// A change in alpha moves the mean image smoothly, and also lights other sparkles. Holding either
/// part at its own value of alpha lets a finite difference see the other alone.
struct HeldAlpha {
  std::optional<double> mean, pattern;
};

class Moments {
 public:
  /// Lays the rings as x poses the photographs. `tick` is called before every batch of renders.
  Moments(Backend& backend, const Lut& lut, const FitProblem& problem, const VectorXd& x,
          std::function<void()> tick);

  const FitProblem& problem() const { return problem_; }
  const std::vector<Statistic>& statistics() const { return statistics_; }
  const VectorXd& observed() const { return observed_; }

  /// With many pixels chance matters less, and renders cost more.
  bool is_large() const { return pixels_ > 2e6; }

  /// Narrow rings show the LUT's own grain, and then statistics wobble as alpha moves by 3% or so.
  bool is_rugged() const { return problem_.spans_less_than(0.1); }

  /// More than noise, compression or a smooth paint's mottle could be, whatever the model makes of
  /// it.
  bool has_strong_texture() const;

  /// Sparkle's contrast falls as the scale grows past its blur. A mottle's rises or stays
  /// level, and clearly outdoes that of the renders at x.
  bool is_mottled(const VectorXd& x) const;

  /// One column for each point, all with the same sparkle pattern and noise.
  MatrixXd simulate(const MatrixXd& points, int replicate, const HeldAlpha& held = {}) const;

  /// One column for each of replicates `first` to `first + count - 1`.
  MatrixXd replicates(const VectorXd& x, int first, int count) const;

  /// One photograph's statistics as a reader would have them.
  std::vector<MatchedStatistic> matched(std::size_t shot, const VectorXd& fitted,
                                        const VectorXd& deviations) const;

 private:
  struct Ring {
    double pixels = 0, angle_deg = 0, luminance = 0;
  };
  struct View {
    std::unique_ptr<Simulator> simulator;
    int scales;
    std::vector<Statistic> statistics;
    std::array<Ring, SparkleBins::rings> rings;
  };

  void observe(Backend& backend, const Lut& lut, const VectorXd& x, std::size_t shot);
  MatrixXd run(const MatrixXd& points, int first_replicate, int replicate_step,
               const HeldAlpha& held) const;

  const FitProblem& problem_;
  std::function<void()> tick_;
  std::vector<View> views_;
  std::vector<Statistic> statistics_;
  VectorXd observed_;
  double pixels_ = 0;
};

}  // namespace glintkit::detail
