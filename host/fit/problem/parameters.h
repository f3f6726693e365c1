// The vector of parameters, the optimiser's coordinates for it, and which of them a hypothesis
// frees.
#pragma once

#include <glintkit/fit.h>

#include <algorithm>
#include <bitset>
#include <optional>
#include <string>

#include "host/fit/problem/least_squares.h"
#include "model/photograph/appearance.h"

namespace glintkit::detail {

/// What a parameter changes.
enum class Role : std::uint8_t {
  pose,     // where the highlight is, and its shape
  mean,     // the rest of the mean image
  texture,  // the texture, or how it is recorded
};

/// A group of parameters that stay at their starts unless the photographs need them.
enum class Term : std::uint8_t {
  always,
  coat,
  tail,
  smooth_share,
  tint,
  pattern,  // a hypothesis has it or lacks it from the start
  coat_shading,
  falloff,
  ambient,
  tone,
  skirt,
  mosaic,
  processing,
  count,
};

class Terms {
 public:
  Terms(std::initializer_list<Term> terms = {}) {
    for (const Term term : terms) {
      *this = with(term, true);
    }
  }

  bool has(Term term) const { return bits_[static_cast<std::size_t>(term)]; }
  Terms with(Term term, bool is_there) const {
    Terms changed = *this;
    changed.bits_[static_cast<std::size_t>(term)] = is_there;
    return changed;
  }
  bool operator==(const Terms&) const = default;

 private:
  std::bitset<static_cast<std::size_t>(Term::count)> bits_;
};

/// Which hypotheses have a parameter. The first three are by TextureModel.
namespace users {
inline constexpr unsigned flakes = 1, glint = 2, pattern = 4, textures = 7;
inline constexpr unsigned apparent = 8, buried = 16, lobes = 24;
}  // namespace users

/// One explanation of a capture.
struct Hypothesis {
  TextureModel model;
  Terms terms;
  Terms barred;  // it may not take these up
  /// The flakes lie under a coat that refracts, and their slopes are those inside it.
  bool is_buried = false;
  /// Flakes are drawn by the lobe that a material holds, and not one by one.
  bool is_as_material = false;

  Hypothesis with(const Terms& others) const { return {model, others, barred, is_buried}; }
  Hypothesis without(Term term) const {
    return {model, terms.with(term, false), barred.with(term, true), is_buried};
  }
};

struct Parameter {
  std::string name;  // empty for one that users neither set nor read
  Role role;
  double low, high;
  /// One unit of the coordinate: large enough for a finite difference to rise above the noise.
  double step;
  /// If set, the coordinate is the log of value + this, so the parameter can still reach zero.
  std::optional<double> log_offset;
  double start;
  /// What is known before the fit: a standard deviation about the start, in the units of `step`.
  double prior = INFINITY;
  Term term = Term::always;
  unsigned textures = users::textures, lobes = users::lobes;
  /// For an amplitude that adds in quadrature: the coordinate is taken from its square.
  bool is_squared = false;
  bool is_drawn = false;  // it changes which sparkles there are
  bool is_limited_by_user = false;

  bool is_held() const { return low == high; }
  bool belongs_to(const Hypothesis& hypothesis) const;
  double coordinate(double value) const;
  double value(double coordinate) const;
};

/// Stands for one parameter of a Parameters.
struct Handle {
  Eigen::Index index = -1;
};

class Parameters {
 public:
  Handle add(Parameter parameter);
  /// From now on it has this value.
  void hold(Handle handle, double value);

  const Parameter& operator[](Handle handle) const { return list_[handle.index]; }
  const std::vector<Parameter>& list() const { return list_; }

  double get(const VectorXd& x, Handle handle) const {
    return (*this)[handle].value(x[handle.index]);
  }
  VectorXd with(VectorXd x, Handle handle, double value) const;

  const VectorXd& start() const { return start_; }

  /// x with the terms that the hypothesis lacks at their starts.
  VectorXd within(const Hypothesis& hypothesis, VectorXd x) const;
  /// The ranges of the parameters that the hypothesis frees. The others stay where `within` has
  /// them.
  Bounds bounds(const Hypothesis& hypothesis, const VectorXd& x) const;
  /// Of those, only the ones that `test` accepts stay free.
  template <class Test>
  Bounds bounds(const Hypothesis& hypothesis, const VectorXd& x, Test test) const {
    Bounds narrower = bounds(hypothesis, x);
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      if (narrower.low[i] < narrower.high[i] && !test(list_[i])) {
        narrower.low[i] = narrower.high[i] = x[i];
      }
    }
    return narrower;
  }

  std::vector<Eigen::Index> drawn() const;

  /// The terms that the hypothesis could have or lack.
  std::vector<Term> open_terms(const Hypothesis& hypothesis) const;
  Hypothesis with_open_terms(Hypothesis hypothesis) const;

  /// One over each prior's standard deviation, in the coordinates.
  const VectorXd& prior_weights() const { return prior_weights_; }
  double prior_cost(const VectorXd& x) const {
    return prior_weights_.cwiseProduct(x - start_).squaredNorm();
  }
  /// The residuals at these points, with those of the priors below them.
  MatrixXd with_priors(const MatrixXd& residuals, const MatrixXd& points) const;

 private:
  std::vector<Parameter> list_;
  VectorXd start_, prior_weights_;
};

}  // namespace glintkit::detail
