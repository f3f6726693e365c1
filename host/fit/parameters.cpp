#include "host/fit/parameters.h"

#include <algorithm>
#include <stdexcept>

namespace glintkit {

void Parameters::add(Parameter parameter, double start) {
  const auto append = [&](Eigen::VectorXd& vector, double value) {
    vector.conservativeResize(vector.size() + 1);
    vector[vector.size() - 1] = parameter.coordinate(value);
  };
  append(start_, std::clamp(start, parameter.low, parameter.high));
  append(bounds_.low, parameter.low);
  append(bounds_.high, parameter.high);
  list_.push_back(std::move(parameter));
}

Eigen::Index Parameters::index(std::string_view name) const {
  const auto found = std::ranges::find(list_, name, &Parameter::name);
  if (found == list_.end()) {
    throw std::out_of_range("there is no parameter named " + std::string(name));
  }
  return found - list_.begin();
}

double Parameters::get(const Eigen::VectorXd& x, std::string_view name) const {
  const Eigen::Index i = index(name);
  return list_[i].value(x[i]);
}

Eigen::VectorXd Parameters::with(Eigen::VectorXd x, std::string_view name, double value) const {
  const Eigen::Index i = index(name);
  x[i] = list_[i].coordinate(std::clamp(value, list_[i].low, list_[i].high));
  return x;
}

Bounds Parameters::holding(Bounds bounds, const Eigen::VectorXd& x,
                           const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    const Eigen::Index i = index(name);
    bounds.low[i] = bounds.high[i] = x[i];
  }
  return bounds;
}

}  // namespace glintkit
