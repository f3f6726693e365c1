#include "host/fit/mean/falloff.h"

#include "host/fit/mean/profile.h"

namespace glintkit::detail {

Names falloffs_of(const Parameters& parameters) {
  return parameters.where(
      [](const Parameter& p) { return p.name.starts_with("falloff") && !p.is_held(); });
}

std::vector<Explanation> other_falloffs(const FitProblem& problem, const VectorXd& x) {
  const Parameters& parameters = problem.parameters();
  const Names falloffs = falloffs_of(parameters);
  if (falloffs.empty()) {
    return {};
  }
  Names free = parameters.where([&](const Parameter& p) {
    const bool is_absent = is_of_coat(p.name) && parameters.get(x, "coat") == 0;
    return (p.role == Role::lobes && !is_absent) || p.name.starts_with("highlight");
  });
  const Profile profile(problem, Profile::Detail::fine);
  const LeastSquaresSummary given = profile.fit(x, free);
  const double dispersion = profile.dispersion(given.x);
  const auto prior = [&](const VectorXd& at) {
    return parameters.with_priors(MatrixXd(0, 1), at).squaredNorm();
  };
  free.emplace_back("ambient");
  std::vector<Explanation> others;
  VectorXd start = given.x;
  for (const double falloff : {0.0, 0.15, 0.3, 0.45, 0.6, 0.75}) {
    for (const std::string& name : falloffs) {
      start = parameters.with(start, name, falloff);
    }
    const LeastSquaresSummary other = profile.fit(start, free);
    start = other.x;
    // Block means have small biases of their own, which a difference leaves out.
    const VectorXd moved = parameters.bounds().clamped(x + other.x - given.x);
    others.push_back(
        {moved, (other.cost - given.cost) / dispersion + prior(other.x) - prior(given.x)});
  }
  std::ranges::sort(others, {}, &Explanation::excess);
  return others;
}

}  // namespace glintkit::detail
