#include "host/fit/problem/parameters.h"

#include <stdexcept>

#include "model/math/number.h"

namespace glintkit::detail {

Estimate Solution::derived(const std::function<double(const VectorXd&)>& function) const {
  const Bounds any{x.array() - 1, x.array() + 1};
  const auto logs = [&](const MatrixXd& points) {
    MatrixXd values(1, points.cols());
    for (Eigen::Index i = 0; i < points.cols(); ++i) {
      values(0, i) = std::log(function(points.col(i)));
    }
    return values;
  };
  const VectorXd gradient = central_jacobian(logs, x, any, 0.2).row(0);
  const double reach = std::exp(std::sqrt(max(gradient.dot(spread * gradient), 0.0)));
  const double value = function(x);
  return {value, value / reach, value * reach};
}

void Parameters::add(Parameter parameter) {
  const auto append = [](VectorXd& vector, double value) {
    vector.conservativeResize(vector.size() + 1);
    vector[vector.size() - 1] = value;
  };
  parameter.start = std::clamp(parameter.start, parameter.low, parameter.high);
  append(start_, parameter.coordinate(parameter.start));
  append(bounds_.low, parameter.coordinate(parameter.low));
  append(bounds_.high, parameter.coordinate(parameter.high));
  append(prior_weights_, 1 / parameter.prior);
  list_.push_back(std::move(parameter));
}

bool Parameters::has(std::string_view name) const {
  return std::ranges::find(list_, name, &Parameter::name) != list_.end();
}

Eigen::Index Parameters::index(std::string_view name) const {
  const auto found = std::ranges::find(list_, name, &Parameter::name);
  if (found == list_.end()) {
    throw std::out_of_range("there is no parameter named " + std::string(name));
  }
  return found - list_.begin();
}

Names Parameters::in(std::initializer_list<Role> roles) const {
  return where([&](const Parameter& each) { return std::ranges::count(roles, each.role) > 0; });
}

double Parameters::get(const VectorXd& x, std::string_view name) const {
  const Eigen::Index i = index(name);
  return list_[i].value(x[i]);
}

VectorXd Parameters::with(VectorXd x, std::string_view name, double value) const {
  const Eigen::Index i = index(name);
  x[i] = list_[i].coordinate(std::clamp(value, list_[i].low, list_[i].high));
  return x;
}

Estimate Parameters::estimate(const Solution& solution, std::string_view name) const {
  const Eigen::Index i = index(name);
  const double x = solution.x[i];
  const double reach = std::sqrt(solution.spread(i, i));
  return {list_[i].value(x), list_[i].value(x - reach), list_[i].value(x + reach)};
}

Bounds Parameters::holding(Bounds bounds, const VectorXd& x, const Names& names) const {
  for (const std::string& name : names) {
    const Eigen::Index i = index(name);
    bounds.low[i] = bounds.high[i] = x[i];
  }
  return bounds;
}

Bounds Parameters::freeing(Bounds bounds, const Names& names) const {
  for (const std::string& name : names) {
    const Eigen::Index i = index(name);
    bounds.low[i] = bounds_.low[i];
    bounds.high[i] = bounds_.high[i];
  }
  return bounds;
}

MatrixXd Parameters::with_priors(const MatrixXd& residuals, const MatrixXd& points) const {
  MatrixXd all(residuals.rows() + points.rows(), points.cols());
  all << residuals, prior_weights_.asDiagonal() * (points.colwise() - start_);
  return all;
}

VectorXd Parameters::prior_precision(const Bounds& bounds) const {
  return ((bounds.high - bounds.low) / 2).cwiseAbs2().cwiseMax(1e-12).cwiseInverse() +
         prior_weights_.cwiseAbs2();
}

}  // namespace glintkit::detail
