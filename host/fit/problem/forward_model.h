// From parameters to photographs and to the numbers that users read, under one hypothesis.
#pragma once

#include "host/fit/problem/problem.h"

namespace glintkit::detail {

/// A reported number, as a function of the parameters.
struct Output {
  std::string name;
  std::function<double(const VectorXd&)> at;
  bool is_color = false;
};

class ForwardModel {
 public:
  ForwardModel(const FitProblem& problem, const Hypothesis& hypothesis)
      : problem_(problem), paint_(problem.paint), hypothesis_(hypothesis) {}

  Geometry geometry(const VectorXd& x, std::size_t photograph) const;
  MeanLobe lobe(const VectorXd& x) const;
  Appearance appearance(const VectorXd& x, std::size_t photograph, int replicate = 0) const;
  /// With the sparkles that `anchor`'s lobe and pose light. Nearby points then differ by what their
  /// parameters do, and not by chance.
  Appearance appearance_near(const Appearance& anchor, const VectorXd& x,
                             std::size_t photograph) const;

  /// Variants of x to start from, for what the mean image says nothing about.
  MatrixXd texture_starts(VectorXd x) const;
  /// If x has coloured sparkles, x with all of their colour put down to a sensor's mosaic.
  std::optional<VectorXd> mosaic_start(VectorXd x) const;
  /// x first, and then x under various coats.
  MatrixXd coat_starts(const VectorXd& x) const;
  /// x with a coat this much narrower than the flakes' lobe, and its peak this much higher.
  VectorXd with_coat(VectorXd x, double ratio, double peak) const;
  VectorXd with_blur(VectorXd x, double blur) const;

  std::vector<Output> outputs() const;

 private:
  double get(const VectorXd& x, Handle handle) const { return problem_.parameters.get(x, handle); }
  double coat_alpha(const VectorXd& x) const;
  double coat(const VectorXd& x) const;
  double density(const VectorXd& x) const;
  /// With a luminance of 1.
  Vec3<double> color(const VectorXd& x, const ColorHandles& handles) const;
  DrawnTexture texture(const VectorXd& x, std::size_t photograph) const;

  const FitProblem& problem_;
  const PaintHandles& paint_;
  Hypothesis hypothesis_;
};

}  // namespace glintkit::detail
