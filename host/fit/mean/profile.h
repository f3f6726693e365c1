// The smooth part of the fit: block means of the photographs against a paint's mean image.
#pragma once

#include "host/fit/problem/problem.h"

namespace glintkit::detail {

class Profile {
 public:
  /// What a photograph records on average at a point, given a set of parameters.
  using Mean = std::function<double(const SurfacePoint<float>&, float field)>;
  using MeanFor = std::function<Mean(const VectorXd& x, std::size_t shot)>;
  /// More residuals, in standard deviations.
  using Extra = std::function<VectorXd(const VectorXd& x)>;

  enum class Detail : std::uint8_t {
    rough,   // quick, and good enough to find the highlight and a start
    fine,    // without the small biases of large and of clipped blocks
    radial,  // rough, and blind to any error that depends on slope alone
  };

  /// Of the shader's lobes.
  Profile(const FitProblem& problem, Detail detail);
  /// Of any others, in fine detail.
  Profile(const FitProblem& problem, MeanFor mean_for, Extra extra);

  /// Its cost is twice the negative log likelihood of the blocks, were their errors independent.
  LeastSquaresSummary fit(const VectorXd& x, const Names& free) const;

  /// By how much the errors of whole patches exceed that: at least 1.
  double dispersion(const VectorXd& x) const;

  /// Of that fit, at its solution. It comes from the residuals of whole patches, since the blocks'
  /// errors are known only roughly.
  MatrixXd spread(const VectorXd& x, const Names& free) const;

  /// The spread of the parameters that the fit holds, and what that adds to the free ones'.
  MatrixXd carried(const Solution& held, const Names& free) const;

 private:
  struct Row {
    const Block* block;
    double weight;
  };

  void drop_radial_part(const VectorXd& x, std::size_t shot, Eigen::Ref<VectorXd> residuals) const;
  MatrixXd block_residuals(const MatrixXd& points) const;
  /// With the priors and extra residuals, which take blocks to deviate by this much.
  MatrixXd residuals(const MatrixXd& points, double deviation) const;
  double deviation_at(const VectorXd& x) const;

  const FitProblem& problem_;
  MeanFor mean_for_;
  Extra extra_;
  Detail detail_ = Detail::fine;
  std::vector<std::vector<Row>> rows_;  // of each shot
  Eigen::Index row_count_ = 0;
};

}  // namespace glintkit::detail
