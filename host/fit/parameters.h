// A named vector of parameters, and the optimiser's coordinates for it.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "host/fit/least_squares.h"

namespace glintkit {

struct Parameter {
  std::string name;
  double low, high;
  /// One unit of the coordinate: large enough for a finite difference to rise above the noise.
  double step;
  /// If set, the coordinate is the log of value + this, so the parameter can still reach zero.
  std::optional<double> log_offset;

  double coordinate(double value) const {
    return (log_offset ? std::log(value + *log_offset) : value) / step;
  }
  double value(double coordinate) const {
    const double raw = log_offset ? std::exp(coordinate * step) - *log_offset : coordinate * step;
    // Rounding must not take a parameter off its bound.
    return coordinate <= this->coordinate(low) ? low : std::clamp(raw, low, high);
  }
};

class Parameters {
 public:
  void add(Parameter parameter, double start);

  Eigen::Index index(std::string_view name) const;
  const Parameter& operator[](std::string_view name) const { return list_[index(name)]; }
  const std::vector<Parameter>& list() const { return list_; }

  double get(const Eigen::VectorXd& x, std::string_view name) const;
  Eigen::VectorXd with(Eigen::VectorXd x, std::string_view name, double value) const;

  const Eigen::VectorXd& start() const { return start_; }
  const Bounds& bounds() const { return bounds_; }

  /// The bounds with these parameters held where x has them.
  Bounds holding(Bounds bounds, const Eigen::VectorXd& x,
                 const std::vector<std::string>& names) const;

 private:
  std::vector<Parameter> list_;
  Eigen::VectorXd start_;
  Bounds bounds_;
};

}  // namespace glintkit
