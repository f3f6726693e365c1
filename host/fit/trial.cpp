#include "host/fit/trial.h"

#include <utility>

#include "host/fit/mean/pose.h"
#include "host/fit/moments/search.h"

namespace glintkit::detail {
namespace {

bool is_of_tone(const std::string& name) { return name.starts_with("tone"); }

class Stages {
 public:
  Stages(FitProblem problem, const FitContext& context)
      : context_(context),
        problem_(std::move(problem)),
        parameters_(problem_.parameters()),
        tone_(parameters_.where(
            [](const Parameter& p) { return is_of_tone(p.name) && !p.is_held(); })) {}

  void start_afresh() {
    optional_ = parameters_.where(&Parameter::is_optional);
    pose(rough_lobes(problem_));
    context_.report("Searching density and blur", 0.1);
    search_->find();
    context_.report("Weighing statistics", 0.3);
    settle();
    if (moments_->is_rugged() && problem_.shots().size() > 1 && !parameters_["alpha"].is_held()) {
      walk_alpha();
    }
    // The camera's terms can also mimic a lobe's odd shape, so they must leave no misfit.
    const Refinement::Result freed = solve_freeing(optional_);
    if (freed.misfit > evident_misfit && (freed.mean_misfit > evident_misfit || has_tone_curve())) {
      return;
    }
    if (has_tone_curve()) {
      std::erase_if(optional_, is_of_tone);
      start_from(solve_freeing(tone_).solution.x);
    }
    // They stand in for each other, so where one is there the others cannot be taken as absent.
    if (const Names needed = refinement_->needed(optional_, search_->bounds); !needed.empty()) {
      const VectorXd start = solve_freeing(needed).solution.x;
      optional_.clear();
      start_from(start);
    }
  }

  /// Fall-off draws an off-centre highlight towards the middle, so the pose is found again.
  void start_from(const VectorXd& x) {
    context_.report("Fitting the lens and the room", 0.6);
    pose(x);
    settle();
  }

  Trial finish() {
    context_.report("Finding intervals", 0.8);
    const Refinement::Result refined = refine();
    // Fall-off and ambient light trade along a curved valley, which is longer than it looks from
    // here.
    const bool is_in_valley = std::ranges::any_of(
        falloffs_of(parameters_),
        [&](const std::string& name) { return parameters_.get(refined.solution.x, name) > 0.1; });
    findings_.solution = {refined.solution.x,
                          refined.solution.spread * square(is_in_valley ? 1.8 : 1.0) +
                              pose_spread_ + processing_spread(refined.solution.x)};
    findings_.with_optional = solve_freeing(optional_).solution;
    findings_.other_falloffs = other_falloffs(problem_, refined.solution.x);
    findings_.density_lower_bound = findings_.has_sparkle ? NAN : search_->density_lower_bound();
    Trial trial{problem_, findings_, refined, {}, moments_->is_large()};
    for (std::size_t shot = 0; shot < problem_.shots().size(); ++shot) {
      trial.statistics.push_back(moments_->matched(shot, refined.fitted, refined.deviations));
    }
    return trial;
  }

 private:
  bool has_tone_curve() const { return !tone_.empty(); }

  /// What a display image's processing does beyond our tone curve: other shapes of curve, which
  /// matter more the wider the lobe, and denoising. The sizes are those seen on simulated JPEGs.
  MatrixXd processing_spread(const VectorXd& x) const {
    VectorXd reach = VectorXd::Zero(x.size());
    const bool is_fitted = std::ranges::none_of(optional_, is_of_tone);
    const double in_alpha = is_fitted ? 0.17 * parameters_.get(x, "alpha") : 0.1;
    for (const auto& [name, size] :
         {std::pair{"alpha", in_alpha}, std::pair{"log_density", 0.55}}) {
      reach[parameters_.index(name)] = has_tone_curve() ? size / parameters_[name].step : 0;
    }
    return reach.cwiseAbs2().asDiagonal();
  }

  /// Starts a search from x, on rings about the highlights.
  void pose(const VectorXd& x) {
    const Posed posed = find_pose(problem_, x, context_.options.anisotropic);
    pose_spread_ = posed.solution.spread;
    findings_.is_elliptical = posed.is_elliptical;
    refinement_.reset();
    search_.reset();
    moments_.reset();
    moments_ = std::make_unique<Moments>(context_.backend, context_.options.lut, problem_,
                                         posed.solution.x, [this] { context_.report(nullptr, 0); });
    search_ = std::make_unique<Search>(*moments_, posed.solution.x, optional_);
  }

  void settle() {
    search_->settle();
    findings_.has_coat = search_->needs_coat();
    findings_.has_sparkle = search_->needs_sparkle();
    linearize();
  }

  /// Walks again from the best place, until that is the one it started from.
  void walk_alpha() {
    const Eigen::Index alpha = parameters_.index("alpha");
    for (int walks = 0; walks < 4; ++walks) {
      findings_.rivals = refinement_->walk_alpha(search_->bounds);
      const VectorXd before = std::exchange(search_->x, findings_.rivals.front());
      linearize();
      if (abs(search_->x[alpha] - before[alpha]) < 2) {
        break;
      }
    }
    std::erase_if(findings_.rivals, [&](const VectorXd& other) {
      return abs(other[alpha] - search_->x[alpha]) < 0.2;
    });
  }

  void linearize() {
    refinement_ = std::make_unique<Refinement>(*moments_, search_->x,
                                               parameters_.freeing(search_->bounds, optional_));
  }

  Refinement::Result solve_freeing(const Names& names) const {
    return refinement_->solve(parameters_.freeing(search_->bounds, names), Refinement::far_reach);
  }

  /// Where the linear step has far to go, the search's pattern led it astray, and it is repeated.
  Refinement::Result refine() {
    for (int passes_left = moments_->is_large() ? 2 : 6;; linearize()) {
      Refinement::Result refined = refinement_->solve(search_->bounds);
      const double steps = moments_->is_rugged() ? 0.15 : 1;
      const bool is_still = moved_little(parameters_, search_->x, refined.solution, steps);
      // Half an interval is still enough, where another pass is dear or none is left.
      findings_.converged = moved_little(parameters_, search_->x,
                                         {refined.solution.x, 4 * refined.solution.spread}, steps);
      search_->x = refined.solution.x;
      if ((moments_->is_large() ? findings_.converged : is_still) || --passes_left == 0) {
        return refined;
      }
    }
  }

  const FitContext& context_;
  FitProblem problem_;
  const Parameters& parameters_;
  Names tone_;      // those that are fitted
  Names optional_;  // held at their start
  std::unique_ptr<Moments> moments_;
  std::unique_ptr<Search> search_;
  std::unique_ptr<Refinement> refinement_;
  MatrixXd pose_spread_;
  Findings findings_{};
};

}  // namespace

Trial run_trial(const FitProblem& problem, const FitContext& context,
                const std::optional<VectorXd>& start) {
  Stages stages(problem, context);
  start ? stages.start_from(*start) : stages.start_afresh();
  return stages.finish();
}

}  // namespace glintkit::detail
