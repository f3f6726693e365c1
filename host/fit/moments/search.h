// Brings the statistics of one fixed sparkle pattern to the photographs'.
#pragma once

#include "host/fit/moments/moments.h"

namespace glintkit::detail {

class Search {
 public:
  Search(const Moments& moments, const VectorXd& start, const Names& also_held);

  /// From lobes that are about right, and no idea of the texture.
  void find();
  /// Goes on under weights from replicates.
  void settle();

  /// Each refits with its term switched off, and keeps that fit unless it is clearly worse.
  bool needs_coat();
  bool needs_sparkle();

  /// The least density whose sparkle the photographs could have hidden under a blur of one pixel.
  double density_lower_bound() const;

  /// Those that nothing shows without sparkle.
  Names sparkle_parameters() const;

  VectorXd x;
  Bounds bounds;

 private:
  MatrixXd residuals(const MatrixXd& points) const;
  double cost_at(const VectorXd& point, const VectorXd& counted) const;
  VectorXd descend(const VectorXd& start, const Bounds& within, double tolerance,
                   int iterations = 20) const;
  Eigen::Index move_to_best(const MatrixXd& points);
  VectorXd with_blur(VectorXd point, double blur) const;
  bool is_visible(const VectorXd& point) const;
  bool needs(const VectorXd& without, const Names& held, double evidence, const VectorXd& counted);

  const Moments& moments_;
  const FitProblem& problem_;
  const Parameters& parameters_;
  HeldAlpha held_;
  VectorXd weights_, target_;
  /// 1 for contrasts, which alone are evidence of sparkle: density also bends the mean a little.
  VectorXd contrasts_;
};

/// Whether roughness, density and blur moved by less than so many steps, or than a quarter of an
/// interval.
bool moved_little(const Parameters& parameters, const VectorXd& before, const Solution& after,
                  double steps);

}  // namespace glintkit::detail
