// A named vector of parameters, and the optimiser's coordinates for it.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include <glintkit/fit.h>
#include "host/fit/problem/least_squares.h"

namespace glintkit::detail {

/// Which part of the fit a parameter belongs to.
enum class Role : std::uint8_t {
  pose,     // where the highlight is, and its shape: from block means, before the rings are laid
  lobes,    // the mean image of the paint
  camera,   // what the camera and the room do to that
  texture,  // what lies on top of it
  tilt,     // of real flakes: from block means, afterwards
};

struct Parameter {
  std::string name;
  Role role;
  double low, high;
  /// One unit of the coordinate: large enough for a finite difference to rise above the noise.
  double step;
  /// If set, the coordinate is the log of value + this, so the parameter can still reach zero.
  std::optional<double> log_offset;
  double start;
  /// What is known before the fit: a standard deviation about the start, in steps.
  double prior = INFINITY;
  /// It stays at its start unless the photographs clearly need it.
  bool is_optional = false;
  bool is_limited_by_user = false;

  bool is_held() const { return low == high; }

  double coordinate(double value) const {
    return (log_offset ? std::log(value + *log_offset) : value) / step;
  }
  double value(double coordinate) const {
    const double raw = log_offset ? std::exp(coordinate * step) - *log_offset : coordinate * step;
    // Rounding must not take a parameter off its bound or its start.
    return coordinate <= this->coordinate(low)     ? low
           : coordinate == this->coordinate(start) ? start
                                                   : std::clamp(raw, low, high);
  }
};

using Names = std::vector<std::string>;

inline bool is_of_coat(const std::string& name) { return name.starts_with("coat"); }

/// A point in the coordinates, and its covariance scaled so that the roots reach the ends of 95%
/// intervals.
struct Solution {
  VectorXd x;
  MatrixXd spread;

  /// Of a positive function of x.
  Estimate derived(const std::function<double(const VectorXd&)>& function) const;
};

class Parameters {
 public:
  void add(Parameter parameter);

  bool has(std::string_view name) const;
  Eigen::Index index(std::string_view name) const;
  const Parameter& operator[](std::string_view name) const { return list_[index(name)]; }
  const std::vector<Parameter>& list() const { return list_; }

  /// The names of those that `test` accepts.
  template <class Test>
  Names where(Test test) const {
    Names names;
    for (const Parameter& parameter : list_) {
      if (std::invoke(test, parameter)) {
        names.push_back(parameter.name);
      }
    }
    return names;
  }
  Names in(std::initializer_list<Role> roles) const;

  double get(const VectorXd& x, std::string_view name) const;
  VectorXd with(VectorXd x, std::string_view name, double value) const;
  Estimate estimate(const Solution& solution, std::string_view name) const;

  const VectorXd& start() const { return start_; }
  const Bounds& bounds() const { return bounds_; }

  /// The bounds with these parameters held where x has them.
  Bounds holding(Bounds bounds, const VectorXd& x, const Names& names) const;
  /// The bounds with these parameters given their whole range.
  Bounds freeing(Bounds bounds, const Names& names) const;
  /// Bounds that hold all others where x has them.
  Bounds only(const VectorXd& x, const Names& names) const { return freeing({x, x}, names); }

  /// The residuals at these points, with those of the priors below them.
  MatrixXd with_priors(const MatrixXd& residuals, const MatrixXd& points) const;
  /// Bounds act as a wide prior too, which is all that limits a parameter that changes nothing.
  VectorXd prior_precision(const Bounds& bounds) const;

 private:
  std::vector<Parameter> list_;
  VectorXd start_, prior_weights_;
  Bounds bounds_;
};

}  // namespace glintkit::detail
