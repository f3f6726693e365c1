#include "host/fit/verdict.h"

#include "host/fit/uncertainty.h"

namespace glintkit {

std::map<std::string, Estimate> estimates_of(const Parameters& parameters, const Eigen::VectorXd& x,
                                             const Eigen::MatrixXd& spread) {
  std::map<std::string, Estimate> estimates;
  for (Eigen::Index i = 0; const Parameter& parameter : parameters.list()) {
    const double reach = std::sqrt(spread(i, i));
    estimates[parameter.name] = {parameter.value(x[i]), parameter.value(x[i] - reach),
                                 parameter.value(x[i] + reach)};
    ++i;
  }
  const Estimate alpha = estimates["alpha"];
  estimates["roughness"] = {sqrt(alpha.value), sqrt(alpha.low), sqrt(alpha.high)};

  Eigen::VectorXd log_gradient = Eigen::VectorXd::Zero(x.size());
  for (const char* factor : {"alpha", "coat_ratio"}) {
    log_gradient[parameters.index(factor)] = parameters[factor].step;
  }
  const double coat_alpha = alpha.value * estimates["coat_ratio"].value;
  const double coat_reach = std::exp(std::sqrt(log_gradient.dot(spread * log_gradient)));
  estimates["coat_alpha"] = {coat_alpha, coat_alpha / coat_reach,
                             min(coat_alpha * coat_reach, 1.0)};
  estimates.erase("coat_ratio");
  return estimates;
}

void judge(FitResult& result, const Parameters& parameters, const Findings& findings) {
  const Estimate alpha = result.parameters["alpha"];
  const Estimate density = result.parameters["log_density"];
  const auto at_bound = [&](const char* name, double value) {
    return value <= parameters[name].low || value >= 0.999 * parameters[name].high;
  };
  const auto verdict = [&](FitStatus status, const char* message) {
    result.status = status;
    result.message = message;
  };
  const bool is_blurred = std::ranges::any_of(parameters.list(), [&](const Parameter& parameter) {
    return parameter.name.starts_with("blur_px") &&
           result.parameters[parameter.name].value >= 0.97 * parameter.high;
  });
  if (!findings.highlight_in_frame || at_bound("alpha", alpha.value) ||
      alpha.high > 2 * alpha.low) {
    verdict(FitStatus::undetermined,
            "The photograph does not determine roughness. It must show the flash's highlight, away "
            "from the edges, and its fall-off.");
  } else if (std::isnan(density.value)) {
    verdict(FitStatus::no_sparkle,
            "A smooth surface matches as well as a sparkling one, so density has only a lower "
            "bound. Focus on the flakes, move closer, or use a smaller light.");
  } else if (is_blurred) {
    verdict(FitStatus::undetermined,
            "The photograph does not determine density: it is too far out of focus.");
  } else if (at_bound("log_density", density.value) || density.high - density.low > 4) {
    verdict(FitStatus::undetermined,
            "The photograph does not determine density: its sparkle is too faint, or sparser "
            "than the model can draw at this pixel size.");
  } else if (!findings.converged) {
    verdict(FitStatus::not_converged, "The match was still improving when the fit stopped.");
  } else if (result.misfit > evident_misfit) {
    verdict(FitStatus::ok,
            "Renders differ from the photograph by more than chance, and the intervals are "
            "widened for it. Check the picture.");
  } else {
    verdict(FitStatus::ok, "Renders match the photograph to within chance.");
  }
}

}  // namespace glintkit
