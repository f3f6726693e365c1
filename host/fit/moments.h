// The fit's problem: named parameters in, statistics of simulated photographs out.
#pragma once

#include "host/fit/parameters.h"
#include "host/fit/profile.h"
#include "host/fit/statistics.h"

namespace glintkit {

/// One photograph, made ready on a back end.
struct Shot {
  Profile profile;
  Luminance luminance;  // without its pixels, which the simulator has counted
  Frame frame;
  std::unique_ptr<Simulator> simulator;
  std::vector<Statistic> statistics;
  Eigen::VectorXd observed;
};

class Moments {
 public:
  /// `tick` is called before every batch of renders.
  Moments(Backend& backend, const Capture& capture, const Lut& lut, std::function<void()> tick);

  const Parameters& parameters() const { return parameters_; }
  const std::vector<Shot>& shots() const { return shots_; }
  const std::vector<Statistic>& statistics() const { return statistics_; }
  const Eigen::VectorXd& observed() const { return observed_; }

  /// The name of a parameter that each photograph has for itself.
  static std::string own(std::string_view name, std::size_t shot);

  /// Those that set the mean image, and those that set what lies on top of it.
  std::vector<std::string> profile_parameters() const { return names(false); }
  std::vector<std::string> texture_parameters() const { return names(true); }

  /// The log density at which the typical cell of the first photograph reads this LUT level.
  double density_at_level(double lut_level) const;

  Appearance appearance(const Eigen::VectorXd& x, std::size_t shot, int replicate) const;

  /// One column for each point, all with the same sparkle pattern and noise.
  Eigen::MatrixXd simulate(const Eigen::MatrixXd& points, int replicate) const;

  /// One column for each of replicates `first` to `first + count - 1`.
  Eigen::MatrixXd replicates(const Eigen::VectorXd& x, int first, int count) const;

 private:
  Eigen::MatrixXd run(const Eigen::MatrixXd& points, int first_replicate, int replicate_step) const;
  std::vector<std::string> names(bool of_texture) const;
  void add_parameters(int lut_levels);

  std::vector<Shot> shots_;
  std::vector<Statistic> statistics_;
  Eigen::VectorXd observed_;
  Parameters parameters_;
  double pixel_size_;
  std::function<void()> tick_;
};

}  // namespace glintkit
