#include "host/fit/problem/forward_model.h"

#include "host/fit/photograph/glint_angle.h"

namespace glintkit::detail {
namespace {

constexpr double usual_sharpening = 0.5, usual_tint = 0.3;

float single(double value) { return static_cast<float>(value); }

MatrixXd as_columns(const std::vector<VectorXd>& points) {
  MatrixXd columns(points.front().size(), points.size());
  std::copy(points.begin(), points.end(), columns.colwise().begin());
  return columns;
}

}  // namespace

Geometry ForwardModel::geometry(const VectorXd& x, std::size_t photograph) const {
  const PreparedPhotograph& prepared = problem_.photographs[photograph];
  const PhotographHandles& own = problem_.of_photograph[photograph];
  return prepared.given.rig.has_free_pose()
             ? geometry_with_highlight(prepared.given.rig,
                                       {get(x, own.highlight_x), get(x, own.highlight_y)},
                                       problem_.poses[photograph])
             : prepared.geometry;
}

MeanLobe ForwardModel::lobe(const VectorXd& x) const {
  const bool is_buried = hypothesis_.is_buried;
  const double alpha = get(x, is_buried ? paint_.buried_alpha : paint_.alpha);
  const double stretch = std::sqrt(get(x, paint_.anisotropy));
  const double direction = get(x, paint_.direction_deg) * pi / 180;
  const double tail = get(x, is_buried ? paint_.buried_tail : paint_.tail);
  return {{single(min(alpha * stretch, 1.0)), single(min(alpha / stretch, 1.0))},
          hypothesis_.model == TextureModel::glint ? 0 : single(tail),
          {single(std::cos(direction)), single(-std::sin(direction))},  // y runs down
          single(is_buried ? problem_.options.coat_index.value_or(1) : 1)};
}

double ForwardModel::coat_alpha(const VectorXd& x) const {
  const MeanLobe flakes = lobe(x);
  const double widest = problem_.parameters[paint_.coat_alpha].is_limited_by_user
                            ? INFINITY
                            : std::sqrt(flakes.alpha.x * flakes.alpha.y) * flakes.index / 2;
  return min(get(x, paint_.coat_alpha), widest);
}

double ForwardModel::coat(const VectorXd& x) const {
  return get(x, paint_.coat) *
         (problem_.is_coat_a_skirt ? square(FitProblem::usual_coat_alpha / coat_alpha(x)) : 1);
}

double ForwardModel::density(const VectorXd& x) const {
  return get(x, paint_.count) * square(get(x, paint_.sparkle)) *
         (1 + square(get(x, paint_.size_spread)));
}

Vec3<double> ForwardModel::color(const VectorXd& x, const ColorHandles& handles) const {
  const Vec3<double> ratios{get(x, handles.red), 1, get(x, handles.blue)};
  return ratios * (1 / luminance(ratios));
}

DrawnTexture ForwardModel::texture(const VectorXd& x, std::size_t photograph) const {
  const Photograph& given = problem_.photographs[photograph].given;
  const auto value = [&](Handle handle) { return single(get(x, handle)); };
  DrawnTexture drawn{hypothesis_.model, geometry(x, photograph), lobe(x)};
  drawn.with_hues = given.channels == 3 && get(x, paint_.tint) > 0;
  switch (hypothesis_.model) {
    case TextureModel::flakes: {
      drawn.values = {single(density(x)), value(paint_.size_spread), value(paint_.sparkle)};
      drawn.is_one_by_one = !hypothesis_.is_as_material;
      drawn.glint_angle_deg = value(paint_.glint_angle_deg);
      const double radius = given.lamp_deg.value_or(problem_.lamp_deg.value_or(0)) / 2;
      // A mirror's angle is not quite zero, so the lamp gives up as much.
      const double given_up = problem_.has_mirror_flakes() ? 2 * least_glint_angle_deg : 0;
      drawn.lamp_radius_deg = single(std::sqrt(max(square(radius) - square(given_up), 0.0)));
      break;
    }
    case TextureModel::glint:
      drawn.values = {value(paint_.log_density), value(paint_.relative_area),
                      value(paint_.density_spread)};
      break;
    case TextureModel::pattern:
      drawn.values = {value(paint_.pattern_octave), value(paint_.pattern_breadth)};
  }
  return drawn;
}

Appearance ForwardModel::appearance(const VectorXd& x, std::size_t photograph,
                                    int replicate) const {
  const PreparedPhotograph& prepared = problem_.photographs[photograph];
  const PhotographHandles& own = problem_.of_photograph[photograph];
  const auto value = [&](Handle handle) { return single(get(x, handle)); };
  const auto colored = [&](double weight, const ColorHandles& handles) {
    const auto [red, green, blue] =
        (prepared.frame.channels == 3 ? color(x, handles) : grey(1.0)) * weight;
    return Vec3<float>{single(red), single(green), single(blue)};
  };
  const double exposure = get(x, own.exposure);
  DrawnTexture drawn = texture(x, photograph);
  // A simulated photograph is likely to show pattern 0, so that is left out. Photographs step
  // through the others at different rates, so that their luck is unrelated.
  const int index = static_cast<int>(photograph);
  drawn.replicate = 101 + 997 * index + replicate * (2 * index + 1);
  const bool is_pattern = hypothesis_.model == TextureModel::pattern;
  return {
      drawn.geometry,
      {drawn.lobe, colored(exposure * get(x, paint_.flake_brightness), paint_.flake_color),
       colored(exposure * get(x, paint_.diffuse), paint_.base_color),
       colored(exposure * get(x, paint_.ambient), paint_.base_color), colored(1, paint_.coat_color),
       single(exposure * coat(x) * problem_.coat_unit() / coat_f0), single(coat_alpha(x)),
       value(paint_.coat_shading)},
      drawn,
      {is_pattern ? 0.0F : 1.0F, value(paint_.pattern_in_lobe), value(paint_.pattern_in_base),
       value(paint_.tint)},
      {value(own.blur), value(own.blur) * value(own.corner_blur), value(own.skirt)},
      {inverse_sqrt(1 - value(own.falloff)) - 1, value(own.shot_noise), value(own.read_noise),
       prepared.frame.channels == 3 ? value(own.color_noise) : 0, value(own.mosaic),
       value(own.tone_contrast), value(own.tone_shoulder), prepared.luminance.channel_whites},
      {value(own.sharpening_px), value(own.sharpening), value(own.denoising),
       value(own.chroma_smoothing)}};
}

Appearance ForwardModel::appearance_near(const Appearance& anchor, const VectorXd& x,
                                         std::size_t photograph) const {
  Appearance near = appearance(x, photograph);
  near.texture.geometry = anchor.texture.geometry;
  near.texture.replicate = anchor.texture.replicate;
  if (problem_.parameters[paint_.alpha].is_drawn) {
    return near;
  }
  near.texture.lobe = anchor.texture.lobe;
  // A Glint's contrast follows D over its peak, where that of flakes follows D.
  if (hypothesis_.model == TextureModel::glint) {
    near.gains.sparkle = std::sqrt(near.paint.lobe.alpha.peak / anchor.paint.lobe.alpha.peak);
  }
  return near;
}

VectorXd ForwardModel::with_blur(VectorXd x, double blur) const {
  for (const PhotographHandles& own : problem_.of_photograph) {
    x = problem_.parameters.with(x, own.blur, blur);
  }
  return x;
}

MatrixXd ForwardModel::texture_starts(VectorXd x) const {
  const Parameters& parameters = problem_.parameters;
  // From zero, a tint would have little gradient, and the sharpening's radius none.
  x = parameters.with(x, paint_.tint, hypothesis_.terms.has(Term::tint) ? usual_tint : 0);
  for (const PhotographHandles& own : problem_.of_photograph) {
    x = parameters.with(x, own.sharpening, usual_sharpening);
  }
  std::vector<VectorXd> starts;
  if (hypothesis_.model == TextureModel::pattern) {
    if (!hypothesis_.terms.has(Term::pattern)) {
      return x;
    }
    for (const double octave : {0.5, 2.0, 3.0, 4.5}) {
      for (const double contrast : {0.01, 0.04, 0.15, 0.4}) {
        const VectorXd sized = parameters.with(with_blur(x, 0.6), paint_.pattern_octave, octave);
        starts.push_back(parameters.with(parameters.with(sized, paint_.pattern_in_lobe, contrast),
                                         paint_.pattern_in_base, contrast));
      }
    }
    return as_columns(starts);
  }
  // Each is 3 LUT levels, or 12 times the flakes, from the last.
  for (const int rank : {0, 1, 2, 3, 4}) {
    const VectorXd dense =
        hypothesis_.model == TextureModel::glint
            ? parameters.with(x, paint_.log_density, problem_.density_at_level(3 * rank - 2))
            : parameters.with(x, paint_.count, problem_.count_lighting(0.03 * std::pow(12, rank)));
    for (const double blur : {0.6, 1.3, 0.5 * problem_.photographs.front().frame.max_blur}) {
      starts.push_back(with_blur(dense, blur));
    }
  }
  return as_columns(starts);
}

std::optional<VectorXd> ForwardModel::mosaic_start(VectorXd x) const {
  const Parameters& parameters = problem_.parameters;
  const auto shows_some = [&](const PhotographHandles& own) {
    return get(x, own.mosaic) > usual_tint;
  };
  if (get(x, paint_.tint) < 1.1 * usual_tint &&
      std::ranges::none_of(problem_.of_photograph, shows_some)) {
    return std::nullopt;
  }
  for (const PhotographHandles& own : problem_.of_photograph) {
    x = parameters.with(x, own.mosaic, 1);
  }
  return parameters.with(x, paint_.tint, 0);
}

MatrixXd ForwardModel::coat_starts(const VectorXd& x) const {
  std::vector starts{x};
  for (const double ratio : {0.04, 0.1, 0.25}) {
    for (const double peak : {0.3, 2.0, 12.0, 80.0}) {
      starts.push_back(with_coat(x, ratio, peak));
    }
  }
  return as_columns(starts);
}

VectorXd ForwardModel::with_coat(VectorXd x, double ratio, double peak) const {
  const double alpha = get(x, paint_.alpha);
  x = problem_.parameters.with(x, paint_.coat_alpha, ratio * alpha);
  const double weight = get(x, paint_.flake_brightness) * peak * square(coat_alpha(x) / alpha);
  return problem_.parameters.with(x, paint_.coat, weight / problem_.coat_unit());
}

std::vector<Output> ForwardModel::outputs() const {
  std::vector<Output> all;
  // A later one replaces an earlier of the same name.
  const auto add = [&](std::string name, auto at, bool is_color = false) {
    all.push_back({std::move(name), at, is_color});
  };
  for (Handle handle{0}; const Parameter& parameter : problem_.parameters.list()) {
    if (!parameter.name.empty() && parameter.belongs_to(hypothesis_)) {
      add(
          parameter.name, [this, handle](const VectorXd& x) { return get(x, handle); },
          handle.index == paint_.tint.index);
    }
    ++handle.index;
  }
  add("coat", [this](const VectorXd& x) { return coat(x); });
  add("coat_brightness", [this](const VectorXd& x) { return coat(x) * problem_.coat_unit(); });
  add("coat_alpha", [this](const VectorXd& x) { return coat_alpha(x); });
  if (hypothesis_.is_buried) {
    add("flake_tilt_deg", [this](const VectorXd& x) {
      const double tail = max(get(x, paint_.buried_tail), 1e-6);
      return std::atan(get(x, paint_.buried_alpha) * std::sqrt((exp2(tail) - 1) / tail)) * 180 / pi;
    });
  } else {
    add("roughness", [this](const VectorXd& x) { return std::sqrt(get(x, paint_.alpha)); });
    add("alpha_x", [this](const VectorXd& x) { return lobe(x).alpha.x; });
    add("alpha_y", [this](const VectorXd& x) { return lobe(x).alpha.y; });
  }
  if (hypothesis_.model == TextureModel::flakes) {
    add("density", [this](const VectorXd& x) { return density(x); });
    if (problem_.has_mirror_flakes()) {  // so that a point light shows what the lamp did
      add("glint_angle_deg", [angle = problem_.lamp_deg.value_or(0) / 4](const VectorXd& /*x*/) {
        return max(angle, least_glint_angle_deg);
      });
    }
    const std::optional<double> mm = problem_.photographs.front().given.mm_per_uv;
    if (mm && (problem_.lamp_deg || problem_.knows_glint_angle)) {
      add("flakes_per_mm2",
          [this, area = square(*mm)](const VectorXd& x) { return get(x, paint_.count) / area; });
    }
  }
  const std::array lobes{std::pair{"flake_", paint_.flake_color},
                         std::pair{"base_", paint_.base_color},
                         std::pair{"coat_", paint_.coat_color}};
  const std::array channels{std::pair{"red", &Vec3<double>::x},
                            std::pair{"green", &Vec3<double>::y},
                            std::pair{"blue", &Vec3<double>::z}};
  for (const auto& lobe : std::span(lobes).first(problem_.is_in_color ? 3 : 0)) {
    for (const auto& channel : channels) {
      add(
          std::string(lobe.first) + channel.first,
          [this, lobe, channel](const VectorXd& x) {
            return color(x, lobe.second).*channel.second;
          },
          true);
    }
  }
  return all;
}

}  // namespace glintkit::detail
