#include "host/fit/estimate/moments.h"

#include "backend/support/errors.h"
#include "host/capture/picture.h"

namespace glintkit::detail {
namespace {

/// A small render has a quarter of the photograph's pixels, within these.
constexpr Range small_pixels{3e4, 1e5};
/// With more pixels than this, chance is far below the model's own error.
constexpr double large_pixels = 3.3e5;
constexpr std::size_t least_statistics = 12;

}  // namespace

Moments::Moments(Backend& backend, const FitProblem& problem, const VectorXd& x,
                 std::function<void()> tick)
    : problem_(problem), tick_(std::move(tick)) {
  for (std::size_t i = 0; i < problem.photographs.size(); ++i) {
    tick_();
    observe(backend, x, i);
  }
}

void Moments::observe(Backend& backend, const VectorXd& x, std::size_t photograph) {
  const PreparedPhotograph& prepared = problem_.photographs[photograph];
  const Frame& whole = prepared.frame;
  const double pixels = static_cast<double>(whole.columns) * whole.rows;
  const Frame small = whole.thinned(clamp(pixels / 4, small_pixels.low, small_pixels.high));
  const Frame large = whole.thinned(large_pixels);
  const Appearance reference =
      ForwardModel(problem_, {TextureModel::pattern}).appearance(x, photograph);
  View& view = views_.emplace_back(View{{prepared, reference, small}});
  const auto divided = [&](const Frame& frame) {
    auto simulator = backend.simulator(lobes_for(backend, problem_.options.lut), frame);
    simulator->divide(view.rings.divide(frame), reference);
    return simulator;
  };
  view.small = divided(small);
  view.large = divided(large);
  view.large_share = static_cast<double>(large.columns) * large.rows / pixels;
  const std::unique_ptr<Simulator> own = view.large_share < 1 ? divided(whole) : nullptr;
  const ZoneSums sums =
      (own ? own : view.large)
          ->observe(prepared.given.pixels, prepared.luminance.pixels, reference.sensor.white);

  view.summary = std::make_unique<Summary>(view.rings, whole.channels, sums,
                                           view.small->simulate({&reference, 1}).front());
  const Summary& summary = *view.summary;
  require(summary.statistics().size() >= least_statistics,
          "too few of the photograph's pixels are usable");
  view.first_row = observed_.size();
  for (Statistic statistic : summary.statistics()) {
    statistic.photograph = static_cast<int>(photograph);
    statistics_.push_back(statistic);
  }
  observed_.conservativeResize(std::ssize(statistics_));
  observed_.tail(std::ssize(summary.statistics())) = summary.measure(sums);
}

template <class Appearances>
MatrixXd Moments::simulate(const Hypothesis& hypothesis, std::unique_ptr<Simulator> View::* size,
                           Eigen::Index columns, Appearances appearances) const {
  MatrixXd values(observed_.size(), columns);
  for (std::size_t photograph = 0; const View& view : views_) {
    tick_();
    // Most parameters of a capture of many photographs leave this one as it is.
    std::vector<Appearance> batch;
    std::vector<std::size_t> places;
    for (const Appearance& appearance : appearances(photograph++)) {
      places.push_back(std::ranges::find(batch, appearance) - batch.begin());
      if (places.back() == batch.size()) {
        batch.push_back(appearance);
      }
    }
    std::vector<VectorXd> measured;
    for (const ZoneSums& sums : (view.*size)->simulate(batch)) {
      measured.push_back(view.summary->measure(sums));
    }
    for (Eigen::Index column = 0; const std::size_t place : places) {
      values.col(column++).segment(view.first_row, measured[place].size()) = measured[place];
    }
  }
  // A pattern may run in any direction, and is drawn without one.
  const bool is_patterned =
      hypothesis.model == TextureModel::pattern && hypothesis.terms.has(Term::pattern);
  for (Eigen::Index i = 0; is_patterned && i < values.rows(); ++i) {
    if (statistics_[i].kind == Statistic::Kind::direction) {
      values.row(i).setConstant(observed_[i]);
    }
  }
  return values;
}

MatrixXd Moments::sketch(const Hypothesis& hypothesis, const MatrixXd& points,
                         const VectorXd& anchor, int replicate) const {
  const ForwardModel model(problem_, hypothesis);
  return simulate(hypothesis, &View::small, points.cols(), [&](std::size_t photograph) {
    const Appearance at_anchor = model.appearance(anchor, photograph, -1 - replicate);
    std::vector<Appearance> all;
    for (const auto& point : points.colwise()) {
      all.push_back(model.appearance_near(at_anchor, point, photograph));
    }
    return all;
  });
}

Moments::Replicates Moments::replicates(const Hypothesis& hypothesis, const VectorXd& x,
                                        int count) const {
  const ForwardModel model(problem_, hypothesis);
  const MatrixXd values = simulate(hypothesis, &View::large, count, [&](std::size_t photograph) {
    std::vector<Appearance> all;
    for (int replicate = 1; replicate <= count; ++replicate) {
      all.push_back(model.appearance(x, photograph, replicate));
    }
    return all;
  });
  const VectorXd mean = values.rowwise().mean();
  // The photograph has its own luck, less if it has more pixels, and their mean has some too.
  VectorXd scale(mean.size());
  std::ranges::transform(statistics_, scale.begin(), [&](const Statistic& statistic) {
    return std::sqrt((views_[statistic.photograph].large_share + 1.0 / count) / (count - 1));
  });
  return {mean - observed_, scale.asDiagonal() * (values.colwise() - mean)};
}

Match Moments::match(std::size_t photograph, const Replicates& renders) const {
  const View& view = views_[photograph];
  const auto rows = Eigen::seqN(view.first_row, view.summary->statistics().size());
  return {view.rings,
          view.summary->statistics(),
          observed_(rows),
          observed_(rows) + renders.difference(rows),
          renders.deviations.rowwise().norm()(rows),
          problem_.photographs[photograph].luminance.white};
}

}  // namespace glintkit::detail
