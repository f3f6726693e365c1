#include "host/fit/problem/parameters.h"

namespace glintkit::detail {

bool Parameter::belongs_to(const Hypothesis& hypothesis) const {
  return (textures >> static_cast<unsigned>(hypothesis.model) & 1U) != 0 &&
         (lobes & (hypothesis.is_buried ? users::buried : users::apparent)) != 0;
}

double Parameter::coordinate(double value) const {
  const double raised = is_squared ? square(value) : value;
  return (log_offset ? std::log(raised + *log_offset) : raised) / step;
}

double Parameter::value(double coordinate) const {
  // Rounding must not take a parameter off its bounds or its start.
  if (is_held() || coordinate <= this->coordinate(low)) {
    return low;
  }
  if (coordinate == this->coordinate(start)) {
    return start;
  }
  const double raised = log_offset ? std::exp(coordinate * step) - *log_offset : coordinate * step;
  return coordinate >= this->coordinate(high)
             ? high
             : std::clamp(is_squared ? std::sqrt(max(raised, 0.0)) : raised, low, high);
}

Handle Parameters::add(Parameter parameter) {
  const auto append = [](VectorXd& vector, double value) {
    vector.conservativeResize(vector.size() + 1);
    vector[vector.size() - 1] = value;
  };
  parameter.start = std::clamp(parameter.start, parameter.low, parameter.high);
  append(start_, parameter.coordinate(parameter.start));
  append(prior_weights_, parameter.step / parameter.prior);
  list_.push_back(std::move(parameter));
  return {start_.size() - 1};
}

void Parameters::hold(Handle handle, double value) {
  Parameter& parameter = list_[handle.index];
  parameter.low = parameter.high = parameter.start = value;
  start_[handle.index] = parameter.coordinate(value);
}

VectorXd Parameters::with(VectorXd x, Handle handle, double value) const {
  const Parameter& parameter = (*this)[handle];
  x[handle.index] = parameter.coordinate(std::clamp(value, parameter.low, parameter.high));
  return x;
}

VectorXd Parameters::within(const Hypothesis& hypothesis, VectorXd x) const {
  for (Eigen::Index i = 0; i < x.size(); ++i) {
    const Term term = list_[i].term;
    const bool is_absent = term != Term::always && !hypothesis.terms.has(term);
    if (is_absent || list_[i].is_held() || !list_[i].belongs_to(hypothesis)) {
      x[i] = start_[i];
    }
  }
  return x;
}

Bounds Parameters::bounds(const Hypothesis& hypothesis, const VectorXd& x) const {
  const VectorXd held = within(hypothesis, x);
  Bounds bounds{held, held};
  for (Eigen::Index i = 0; i < x.size(); ++i) {
    const Parameter& own = list_[i];
    if (own.belongs_to(hypothesis) &&
        (own.term == Term::always || hypothesis.terms.has(own.term))) {
      bounds.low[i] = own.coordinate(own.low);
      bounds.high[i] = own.coordinate(own.high);
    }
  }
  return bounds;
}

std::vector<Eigen::Index> Parameters::drawn() const {
  std::vector<Eigen::Index> indices;
  for (Eigen::Index i = 0; i < start_.size(); ++i) {
    if (list_[i].is_drawn) {
      indices.push_back(i);
    }
  }
  return indices;
}

std::vector<Term> Parameters::open_terms(const Hypothesis& hypothesis) const {
  std::vector<Term> terms;
  for (const Parameter& own : list_) {
    if (own.term != Term::always && !own.is_held() && own.belongs_to(hypothesis) &&
        !hypothesis.barred.has(own.term) && own.term != Term::pattern &&
        std::ranges::count(terms, own.term) == 0) {
      terms.push_back(own.term);
    }
  }
  return terms;
}

Hypothesis Parameters::with_open_terms(Hypothesis hypothesis) const {
  for (const Term term : open_terms(hypothesis)) {
    hypothesis.terms = hypothesis.terms.with(term, true);
  }
  return hypothesis;
}

MatrixXd Parameters::with_priors(const MatrixXd& residuals, const MatrixXd& points) const {
  MatrixXd all(residuals.rows() + points.rows(), points.cols());
  all << residuals, prior_weights_.asDiagonal() * (points.colwise() - start_);
  return all;
}

}  // namespace glintkit::detail
