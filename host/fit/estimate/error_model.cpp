#include "host/fit/estimate/error_model.h"

namespace glintkit::detail {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Kind = Statistic::Kind;

/// Residuals follow Student's t with these degrees of freedom, so that a few rings that match far
/// worse than the rest, such as those beyond the lobe's reach, do not rule the fit.
constexpr double freedom = 8;
/// A fault of the model is one fact, but it shows in a ring and in those on either side.
constexpr double rings_of_a_fault = 3;

/// How many statistics of a kind say about one thing, since a ring's scales move together.
struct Redundancy {
  double of_chance, of_faults;
};

Redundancy redundancy_of(const Statistic& statistic) {
  // Beyond the blur, the coarse scales share much of their luck.
  const double coarse = statistic.scale > 2 ? 4 : 1;
  switch (statistic.kind) {
    case Kind::contrast:
      return {2 * coarse, 3};
    case Kind::spectrum:
      return {coarse / 2, 1};
    // A few bright sparkles move all of these at once.
    case Kind::amplitude:
    case Kind::color_contrast:
      return {30, 3};
    case Kind::tails:
    case Kind::skew:
    case Kind::power:
      return {24, 8};
    case Kind::color_share:
      return {1, 3};
    case Kind::sparkle_hue:
      return {1, 8};
    default:
      return {1, 1};
  }
}

/// What no replicate shows: a lens's astigmatism; a phone's own processing; and under a distant
/// light, which sees one slope alone, the mean's error there from a Glint's LUT or a coat's
/// shading.
double fixed_error(const Statistic& statistic, const Photograph& photograph, bool is_narrow) {
  if (statistic.kind == Kind::direction) {
    return 0.04;
  }
  if (photograph.is_display_encoded) {
    return statistic.is_of_mean() ? 0.004 : 0.03;
  }
  return is_narrow && statistic.is_of_mean() ? 0.002 : 1e-4;
}

/// A clipped ring does not scatter at all, and must not get an infinite weight. And a texture as
/// faint as an encoding's own artefacts is no evidence of anything.
VectorXd least_variances(const Moments& moments) {
  const std::vector<Statistic>& statistics = moments.statistics();
  const bool is_narrow = moments.problem().shows_single_slopes;
  std::map<std::tuple<int, int, int>, double> bands;
  VectorXd floor(std::ssize(statistics));
  for (Index i = 0; i < floor.size(); ++i) {
    const Statistic& s = statistics[i];
    double& band = bands[{s.photograph, s.scale, s.first_ring}];
    band = s.kind == Kind::contrast ? std::exp(moments.observed()[i]) : band;
    const double own = s.kind == Kind::color_contrast ? std::exp(moments.observed()[i]) : band;
    const Photograph& photograph = moments.problem().photographs[s.photograph].given;
    const double artefacts = square(photograph.least_contrast / 2);
    floor[i] = square(fixed_error(s, photograph, is_narrow)) +
               (s.is_of_mean() ? 1e-5 / s.pixels
                               : 0.05 / s.pixels + square(artefacts / (square(own) + artefacts)));
  }
  return floor;
}

}  // namespace

ErrorModel::ErrorModel(const Moments& moments, const MatrixXd& deviations)
    : floor_(least_variances(moments)),
      chance_(floor_.size()),
      shared_chance_(floor_.size()),
      redundancy_(floor_.size()),
      is_excusable_(floor_.size()) {
  const std::vector<Statistic>& statistics = moments.statistics();
  const VectorXd variances = deviations.rowwise().squaredNorm() + floor_;
  const auto family = [&](Index i) {
    return std::pair(statistics[i].photograph, statistics[i].kind);
  };
  for (Index i = 0; i < variances.size(); ++i) {
    // A few replicates give a poor variance, so the rings on either side lend theirs.
    const auto lent = [&](Index j) {
      const bool is_beside = j >= 0 && j < variances.size() && family(j) == family(i) &&
                             statistics[j].scale == statistics[i].scale &&
                             statistics[j].part == statistics[i].part;
      return is_beside ? variances[j] * statistics[j].pixels / statistics[i].pixels : variances[i];
    };
    chance_[i] = max(std::sqrt(variances[i] * std::sqrt(lent(i - 1) * lent(i + 1))),
                     max(variances[i] / 2, floor_[i]));
    const Redundancy redundancy = redundancy_of(statistics[i]);
    redundancy_[i] = redundancy.of_faults;
    shared_chance_[i] =
        redundancy.of_chance * (chance_[i] - floor_[i]) + redundancy.of_faults * floor_[i];
    is_excusable_[i] = statistics[i].kind != Kind::direction;
    if (!is_excusable_[i]) {
      continue;
    }
    if (i == 0 || family(i) != family(i - 1)) {
      families_.emplace_back(i, 0);
    }
    ++families_.back().second;
  }
}

VectorXd ErrorModel::rough_weights(const Moments& moments) {
  VectorXd variances = least_variances(moments);
  for (Index i = 0; const Statistic& s : moments.statistics()) {
    variances[i++] += s.is_of_mean() ? 0.1 / s.pixels + square(0.02) : 20 / s.pixels + square(0.1);
  }
  return variances.cwiseSqrt().cwiseInverse();
}

VectorXd ErrorModel::excess(const VectorXd& residuals) const {
  VectorXd excess = VectorXd::Zero(residuals.size());
  for (const auto& [first, count] : families_) {
    const ArrayXd squares = residuals.segment(first, count).cwiseAbs2();
    const ArrayXd chance = chance_.segment(first, count);
    const double luck = 1 + 1 / std::sqrt(count);
    const auto is_too_little = [&](double extra) {
      return ((freedom + 1) * squares / (freedom * (chance + extra) + squares)).mean() > luck;
    };
    // Bisection, on the standard deviation.
    double low = 0, high = is_too_little(0) ? std::sqrt(squares.maxCoeff()) : 0;
    for (int halving = 0; halving < 16 && high > 0; ++halving) {
      (is_too_little(square((low + high) / 2)) ? low : high) = (low + high) / 2;
    }
    excess.segment(first, count).setConstant(square(high));
  }
  return excess;
}

ArrayXd ErrorModel::own_excess(const VectorXd& residuals) const {
  const ArrayXd shared = excess(residuals);
  return shared * (freedom + residuals.array().square() / (chance_.array() + shared)) /
         (freedom + 1);
}

VectorXd ErrorModel::unseen_variances(const VectorXd& residuals) const {
  return floor_.array() + rings_of_a_fault * redundancy_.array() * own_excess(residuals);
}

VectorXd ErrorModel::weights(const VectorXd& residuals) const {
  return (shared_chance_.array() + redundancy_.array() * own_excess(residuals)).rsqrt();
}

double ErrorModel::deviance(const VectorXd& residuals) const {
  const ArrayXd variances = chance_ + excess(residuals);
  const ArrayXd squares = residuals.array().square() / variances;
  const ArrayXd misses = is_excusable_.select((freedom + 1) * (squares / freedom).log1p(), squares);
  return ((misses + (variances / chance_.array()).log()) / redundancy_.array()).sum();
}

double ErrorModel::misfit(const VectorXd& residuals) const {
  constexpr double median_of_chi_square = 0.455;
  VectorXd squares = residuals.cwiseAbs2().cwiseQuotient(chance_);
  std::sort(squares.begin(), squares.end());
  return squares[squares.size() / 2] / median_of_chi_square;
}

}  // namespace glintkit::detail
