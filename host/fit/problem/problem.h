// The parameters of one fit, and the pictures that they describe.
#pragma once

#include "host/fit/photograph/prepared.h"
#include "host/fit/problem/parameters.h"

namespace glintkit::detail {

/// A real flake lobe has a long tail, like GGX's, so a wider coat would take its place.
inline constexpr double widest_coat = 0.08;

class FitProblem {
 public:
  /// Throws for a range with an unknown name or impossible ends.
  FitProblem(const std::vector<PreparedPhotograph>& shots, const FitOptions& options);

  const std::vector<PreparedPhotograph>& shots() const { return shots_; }
  const Parameters& parameters() const { return parameters_; }

  /// The name of a parameter that each photograph, or each camera, has for itself.
  static std::string own(std::string_view name, std::size_t owner);
  /// That name in every photograph.
  Names of_each(std::string_view name) const;

  /// Whether every photograph shows a narrower range of slopes than this.
  bool spans_less_than(double slope) const;
  /// Whether any photograph takes in the direction of mirror reflection.
  bool shows_highlight() const { return least_slope() < 0.04; }

  /// The log density at which the typical cell of the first photograph reads this LUT level.
  double density_at_level(double lut_level) const;

  /// Whether every photograph's blur is the widest that the fit tries.
  bool is_defocused(const VectorXd& x) const;

  double coat_alpha(const VectorXd& x) const;
  /// x with a coat this much narrower than the flakes' lobe, and its peak this much higher.
  VectorXd with_coat(VectorXd x, double ratio, double peak) const;
  /// The two widths of a lobe whose geometric mean is this parameter.
  Alpha widths(const VectorXd& x, std::string_view name) const;

  Appearance appearance(const VectorXd& x, std::size_t shot, int replicate = 0) const;
  Geometry geometry(const VectorXd& x, std::size_t shot) const;

  std::vector<Pose> poses;  // of each photograph; heeded where its pose is free

 private:
  /// `allowed` is how far a user's range may go, if further than the parameter's own.
  void add(Parameter parameter, std::optional<std::size_t> owner = {},
           std::optional<Range> allowed = {});
  double least_slope() const;
  void add_photograph(std::size_t index);
  void add_camera(const PreparedPhotograph& shot);
  void add_paint(const FitOptions& options);

  const std::vector<PreparedPhotograph>& shots_;
  std::map<std::string, Range> ranges_;
  Names accepted_;
  Parameters parameters_;
  double pixel_size_;
  /// Away from its highlight only a coat's skirt shows, which goes as its weight times its alpha
  /// squared. `coat` is then the weight that one of a standard width would need.
  bool is_coat_a_skirt_ = false;
};

}  // namespace glintkit::detail
