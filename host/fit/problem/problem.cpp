#include "host/fit/problem/problem.h"

#include <numbers>

#include "backend/support/errors.h"
#include "host/fit/photograph/glint_angle.h"
#include "host/materials/parameter_table.h"

namespace glintkit::detail {
namespace {

constexpr double least_alpha = 0.01;
/// A coat is sharper than the flakes under it. A wider one would stand in for smooth flakes.
constexpr double widest_coat = 0.08;
constexpr double highlight_slope = 0.04;
constexpr double grazing_cosine = 0.55;  // only lower angles show a coat's shading
constexpr double no_prior = INFINITY;
constexpr Range not_negative{0, 1e30};

std::map<std::string, Range> in_terms_of_alpha(std::map<std::string, Range> ranges) {
  if (const auto roughness = ranges.extract("roughness")) {
    const auto [low, high] = roughness.mapped();
    in_range("roughness", low, std::sqrt(least_alpha), 1);
    require(!ranges.contains("alpha"), "give a range for alpha or for roughness, not both");
    ranges["alpha"] = {square(low), square(in_range("roughness", high, low, 1))};
  }
  return ranges;
}

Parameter squared(Parameter parameter) {
  parameter.is_squared = true;
  return parameter;
}

Parameter drawn(Parameter parameter, bool is_drawn = true) {
  parameter.is_drawn = is_drawn;
  return parameter;
}

Parameter only_of(unsigned textures, Parameter parameter, unsigned lobes = users::lobes) {
  parameter.textures = textures;
  parameter.lobes = lobes;
  return parameter;
}

}  // namespace

FitProblem::FitProblem(const std::vector<PreparedPhotograph>& photographs,
                       const FitOptions& options)
    : photographs(photographs),
      options(options),
      of_photograph(photographs.size()),
      poses(photographs.size(), Pose::tilted),
      shows_highlight(least_slope() < highlight_slope),
      ranges_(in_terms_of_alpha(options.ranges)),
      pixel_size_(pixel_size(photographs[0].geometry, photographs[0].frame.window.centre())) {
  for (const PreparedPhotograph& each : photographs) {
    const Range slopes = each.slopes(each.geometry);
    shows_single_slopes &= slopes.high - slopes.low < least_slope_span;
    has_display_encoding |= each.given.is_display_encoded;
    is_in_color |= each.frame.channels == 3;
    lamp_deg = lamp_deg ? lamp_deg : each.given.lamp_deg;
  }
  // In this order, most columns of a Jacobian reuse the blurred texture of the one before.
  for (std::size_t i = 0; i < photographs.size(); ++i) {
    add_photograph(i);
  }
  add_lobes();
  add_colors();
  for (std::size_t i = 0; i < photographs.size(); ++i) {
    add_blur(i);
  }
  add_textures();
  for (const auto& [name, range] : ranges_) {
    std::string known;
    for (const std::string& other : accepted_) {
      known += std::isdigit(other.back()) != 0 ? "" : other + ", ";
    }
    require(std::ranges::count(accepted_, name) > 0, "this fit has no parameter '", name,
            "' to fix or bound; it has ", known, "and roughness");
  }
}

double FitProblem::least_slope() const {
  double least = INFINITY;
  for (const PreparedPhotograph& each : photographs) {
    least = min(least, each.given.rig.has_free_pose() ? 0 : each.slopes(each.geometry).low);
  }
  return least;
}

double FitProblem::density_at_level(double lut_level) const {
  return 2 * (lut_level * std::numbers::ln2 - std::log(pixel_size_));
}

double FitProblem::count_lighting(double flakes) const {
  const double angle_deg =
      std::hypot(parameters[paint.glint_angle_deg].start, lamp_deg.value_or(0) / 4);
  return flakes * square(parameters[paint.alpha].start / (angle_deg * pi / 180 * pixel_size_));
}

double FitProblem::coat_unit() const { return coat_f0 * (options.is_calibrated ? 1 : pi); }

Handle FitProblem::add(Parameter parameter, std::optional<std::size_t> owner,
                       std::optional<Range> allowed) {
  if (parameter.name.empty()) {
    return parameters.add(std::move(parameter));
  }
  const Range limits = allowed.value_or(Range{parameter.low, parameter.high});
  std::vector spellings{parameter.name};
  if (owner) {
    spellings.push_back(text(parameter.name, "_", *owner + 1));
    parameter.name = spellings[*owner == 0 ? 0 : 1];
  }
  const std::vector<Parameter>& list = parameters.list();
  if (const auto found = std::ranges::find(list, parameter.name, &Parameter::name);
      found != list.end()) {
    return {found - list.begin()};
  }
  for (const std::string& spelling : spellings) {
    if (std::ranges::count(accepted_, spelling) == 0) {
      accepted_.push_back(spelling);
    }
    if (const auto given = ranges_.find(spelling); given != ranges_.end()) {
      parameter.low = in_range(spelling.c_str(), given->second.low, limits.low, limits.high);
      parameter.high = in_range(spelling.c_str(), given->second.high, parameter.low, limits.high);
      parameter.is_limited_by_user = true;
      parameter.term = Term::always;
      parameter.prior = no_prior;
    }
  }
  return parameters.add(std::move(parameter));
}

Handle FitProblem::add_if(bool applies, Parameter parameter, std::optional<std::size_t> owner,
                          std::optional<Range> allowed) {
  if (!applies) {
    parameter.name.clear();
    parameter.low = parameter.high = parameter.start;
  }
  return add(std::move(parameter), owner, allowed);
}

// Each row is: name, role, low, high, step, log offset, start, prior, term.

void FitProblem::add_photograph(std::size_t index) {
  const PreparedPhotograph& prepared = photographs[index];
  const Photograph& given = prepared.given;
  PhotographHandles& own = of_photograph[index];
  const double width = given.rig.width, height = given.rig.height, step = max(width, height) / 500;
  const auto [x, y] = prepared.brightest;
  const bool is_free = given.rig.has_free_pose();
  own.highlight_x =
      add_if(is_free, {"highlight_x_px", Role::pose, -width / 2, 1.5 * width, step, {}, x}, index);
  own.highlight_y = add_if(
      is_free, {"highlight_y_px", Role::pose, -height / 2, 1.5 * height, step, {}, y}, index);

  // One photograph sets the unit of brightness: the first whose exposure is known, or the first.
  const auto known = std::ranges::find_if(
      photographs, [](const PreparedPhotograph& each) { return each.given.exposure.has_value(); });
  const PreparedPhotograph& unit = known == photographs.end() ? photographs.front() : *known;
  const double exposure =
      given.exposure.value_or(unit.given.exposure.value_or(1) * prepared.bright / unit.bright);
  in_range("an exposure", exposure, 1e-20, 1e20);
  const double error = given.exposure && given.exposure_error > 0 ? given.exposure_error : no_prior;
  const double room = &prepared == &unit || (given.exposure && given.exposure_error == 0) ? 1 : 1e6;
  own.exposure =
      add({"exposure", Role::mean, exposure / room, exposure * room, 0.03, 0, exposure, error},
          index, Range{1e-20, 1e20});

  // Their coordinates are nearly linear, or one could sink so low that it never came back.
  const double typical = prepared.typical, variance = square(prepared.noise_ceiling * typical);
  own.shot_noise = add({"shot_noise", Role::texture, 0, typical, 0.07, 0.7 * variance / typical,
                        0.3 * variance / typical},
                       index, not_negative);
  own.read_noise = add(squared({"read_noise", Role::texture, 0, typical, 0.07, 0.7 * variance,
                                0.2 * std::sqrt(variance)}),
                       index, not_negative);

  const auto camera = static_cast<std::size_t>(in_range("a camera's number", given.camera, 0, 1e6));
  const bool has_color = given.channels == 3, is_processed = given.is_display_encoded;
  // A lens loses about what the cos^4 law gives at its corners, and a telecentric one little.
  const double corner =
      std::tan(given.rig.fov_deg.value_or(0) * pi / 360) * std::hypot(1, height / width);
  const double likely_falloff = max(0.6 * (1 - 1 / square(1 + square(corner))), 0.1);
  own.falloff =
      add_if(!given.is_flat_fielded,
             {"falloff", Role::mean, 0, 0.95, 0.03, {}, 0, likely_falloff, Term::falloff}, camera);
  own.color_noise =
      add_if(has_color, squared({"color_noise", Role::texture, 0, 6, 0.15, 0.1, 1}), camera);
  const double mosaic = given.is_demosaiced ? 1 : 0;
  own.mosaic = add_if(has_color,
                      {"mosaic", Role::texture, mosaic, 1, 0.1, {}, mosaic, no_prior, Term::mosaic},
                      camera, Range{0, 1});
  // These priors span what cameras do to their JPEGs.
  const auto processed = [&](const Parameter& row) { return add_if(is_processed, row, camera); };
  own.tone_contrast =
      add_if(is_processed, {"tone_contrast", Role::mean, 0.7, 1.5, 0.04, 0, 1, 0.1, Term::tone},
             camera, Range{0.5, 2});
  own.tone_shoulder = processed({"tone_shoulder", Role::mean, 0, 20, 0.1, 1, 0, 0.8, Term::tone});
  own.sharpening = add_if(is_processed,
                          {"sharpening", Role::texture, -0.5, 2, 0.08, 1, 0, 0.3, Term::processing},
                          camera, Range{-0.9, 5});
  own.sharpening_px = processed({"sharpening_px", Role::texture, 0.5, Processing::largest_radius,
                                 0.08, 0, 1.2, 0.4, Term::processing});
  own.denoising = processed(
      squared({"denoising", Role::texture, 0, 0.03, 0.3, 4e-6, 0, no_prior, Term::processing}));
  own.chroma_smoothing = add_if(
      is_processed && has_color,
      {"chroma_smoothing", Role::texture, 0, 1, 0.08, {}, 0, no_prior, Term::processing}, camera);
}

void FitProblem::add_lobes() {
  double bright = 0, dark = INFINITY, typical = INFINITY, least_cosine = 1;
  for (std::size_t i = 0; const PreparedPhotograph& each : photographs) {
    const double exposure = parameters[of_photograph[i++].exposure].start;
    bright = max(bright, each.bright / exposure);
    dark = min(dark, each.dark / exposure);
    typical = min(typical, each.typical / exposure);
    const auto cosine = [](const SurfacePoint<float>& point) {
      return min(point.directions.l.z, point.directions.v.z);
    };
    least_cosine = min(least_cosine, each.span(each.geometry, cosine).low);
  }
  const double lobe = bright / 4;  // a lobe of this weight is about as bright as the highlight
  paint.flake_brightness = add(
      {"flake_brightness", Role::mean, 0, 1e4 * lobe, 0.03, 1e-3 * lobe, lobe}, {}, not_negative);
  paint.diffuse = add({"diffuse", Role::mean, 0, 100 * bright, 0.03, 0.1 * typical, pi * dark}, {},
                      not_negative);
  paint.ambient =
      add({"ambient", Role::mean, 0, bright, 0.05 * dark, {}, 0, 0.7 * dark, Term::ambient}, {},
          not_negative);

  const bool has_own_width = ranges_.contains("coat_alpha");
  is_coat_a_skirt = !shows_highlight && !ranges_.contains("coat") && !has_own_width;
  if (shows_highlight) {
    const double unit = lobe / coat_unit();
    paint.coat =
        add({"coat", Role::mean, 0, 1e4 * unit, 0.15, 1e-3 * unit, 0, no_prior, Term::coat}, {},
            not_negative);
  } else {
    // A GGX skirt of this weight is as bright as the photograph nearest to the highlight. It cannot
    // be ruled out, so it is always there.
    const double skirt =
        bright * 4 * pi * square(square(least_slope()) / usual_coat_alpha) / coat_unit();
    paint.coat = add({"coat", Role::mean, 0, 30 * skirt, 0.03 * skirt, {}, 0}, {}, not_negative);
  }
  paint.coat_alpha = add({"coat_alpha", Role::mean, 0.003, widest_coat, 0.1, 0, usual_coat_alpha,
                          0.7, shows_highlight ? Term::coat : Term::always},
                         {}, Range{1e-4, 1});
  const double shading = options.coat_index.value_or(1) > 1 ? 1 : 0;
  const double most_shading = options.coat_index || least_cosine > grazing_cosine ? shading : 1;
  paint.coat_shading = add({"coat_shading",
                            Role::mean,
                            shading,
                            most_shading,
                            0.1,
                            {},
                            shading,
                            no_prior,
                            Term::coat_shading},
                           {}, Range{0, 1});

  paint.anisotropy = add({"anisotropy", Role::pose, 0.125, 8, 0.03, 0, 1});
  paint.direction_deg = add({"direction_deg", Role::pose, -360, 360, 3, {}, 0});
  constexpr unsigned tailed = users::flakes | users::pattern;
  // A few points of a lobe do not give its shape, so then the sparkle that it lights must.
  const auto of_lobe = [&](unsigned textures, const Parameter& row, unsigned lobes) {
    return add_if(lobes == users::apparent || options.coat_index,
                  only_of(textures, drawn(row, shows_single_slopes), lobes));
  };
  paint.alpha = of_lobe(users::textures, {"alpha", Role::mean, least_alpha, 1, 0.03, 0, 0.2},
                        users::apparent);
  paint.tail =
      of_lobe(tailed, {"tail", Role::mean, 0, 2, 0.05, {}, 0, 1.2, Term::tail}, users::apparent);
  if (options.coat_index) {
    check_material_parameter("coat_index", *options.coat_index);
  }
  paint.buried_alpha =
      of_lobe(tailed, {"flake_alpha", Role::mean, least_alpha / 3, 1, 0.03, 0, 0.1}, users::buried);
  paint.buried_tail =
      of_lobe(tailed, {"flake_tail", Role::mean, 0, 2, 0.05, {}, 0, 1.2}, users::buried);
}

void FitProblem::add_colors() {
  constexpr double most_ratio = 300;
  Vec3<double> mean{0, 0, 0};
  for (const PreparedPhotograph& each : photographs) {
    for (const Block& block : each.blocks) {
      mean = mean + block.rgb * (each.frame.channels == 3 ? block.pixels / each.typical : 0);
    }
  }
  mean = mean + grey(luminance(mean) / most_ratio + 1e-30);
  const auto color = [&](const Vec3<double>& start, double prior, Term term) {
    const auto over_green = [&](double own) {
      return add_if(is_in_color, {"", Role::mean, 1 / most_ratio, most_ratio, 0.04, 0,
                                  own / start.y, prior, term});
    };
    return ColorHandles{over_green(start.x), over_green(start.z)};
  };
  paint.flake_color = color(mean, 1.5, Term::always);
  paint.base_color = color(mean, 1.5, Term::always);
  paint.coat_color = color(grey(1.0), 0.3, Term::coat);
}

void FitProblem::add_blur(std::size_t index) {
  const PreparedPhotograph& prepared = photographs[index];
  PhotographHandles& own = of_photograph[index];
  const std::size_t camera = prepared.given.camera;
  // Without this prior, flakes far out of focus would explain any blotchy texture.
  const double in_focus = 0.8 + std::max(prepared.frame.width, prepared.frame.height) / 2500.0;
  own.blur = add({"blur_px", Role::texture, 0.2, prepared.frame.max_blur, 0.05, 0, in_focus, 0.3},
                 index, Range{0.1, LensBlur::largest});
  own.corner_blur = add({"corner_blur_ratio", Role::texture, 0.7, 3, 0.1, 0, 1, 0.25}, camera);
  own.skirt = add({"blur_skirt", Role::texture, 0, 0.7, 0.04, {}, 0, 0.15, Term::skirt}, camera);
}

void FitProblem::add_textures() {
  const auto of_pattern = [&](Parameter row) {
    row.term = Term::pattern;
    return add(only_of(users::pattern, std::move(row)));
  };
  paint.pattern_in_lobe = of_pattern(squared({"", Role::texture, 0, 3, 0.1, 1e-4, 0}));
  paint.pattern_in_base = of_pattern(squared({"", Role::texture, 0, 3, 0.1, 1e-4, 0}));
  paint.tint =
      add_if(is_in_color,
             squared({"sparkle_tint", Role::texture, 0, 1, 0.15, 0.3, 0, no_prior, Term::tint}));
  // A real paint under a phone's processing matches a pattern as fine as the blur, so there such a
  // texture is told from flakes only by its direction.
  const double finest_octave = has_display_encoding ? 2 : -1;
  paint.pattern_octave = of_pattern(drawn({"", Role::texture, finest_octave, 7, 0.15, {}, 3}));
  paint.pattern_breadth = of_pattern(drawn({"", Role::texture, 0.5, 2, 0.1, 0, 1.5, 1}));

  const std::optional<Estimate> measured = measure_glint_angle(photographs);
  knows_glint_angle = measured || ranges_.contains("glint_angle_deg");
  Parameter angle{"glint_angle_deg", Role::texture, least_glint_angle_deg, 30, 0.05, 0, 1};
  const Range angles{angle.low, angle.high};
  if (measured) {
    angle.start = measured->value;
    angle.prior = std::log(measured->high / measured->low) / (2 * 1.96);
  } else {
    angle.low = angle.high = lamp_deg ? least_glint_angle_deg : 1;
  }
  const auto of_flakes = [&](const Parameter& row, std::optional<Range> allowed = {}) {
    return add(only_of(users::flakes, drawn(row)), {}, allowed);
  };
  paint.glint_angle_deg = of_flakes(angle, angles);
  paint.count = of_flakes(
      {"", Role::texture, count_lighting(1e-4), count_lighting(1e6), 0.2, 0, count_lighting(1)});
  paint.size_spread = of_flakes(squared({"size_spread", Role::texture, 0, 5, 0.18, 1, 1, 1.5}));
  paint.sparkle = of_flakes({"sparkle", Role::texture, 0.03, 1, 0.1, 0, 1, 1, Term::smooth_share},
                            Range{1e-3, 1});

  const auto of_glint = [&](const Parameter& row, Range allowed) {
    return add(only_of(users::glint, drawn(row)), {}, allowed);
  };
  // Past these levels nearly every cell is on the LUT's first level, or smooth.
  const double sparsest = max(density_at_level(-5), 0.0);
  const double densest = density_at_level(options.lut->shape().levels + 8);
  paint.log_density = of_glint(
      {"log_density", Role::texture, sparsest, densest, 0.5, {}, density_at_level(4)}, {0, 100});
  paint.relative_area = of_glint({"relative_area", Role::texture, 1, 1, 0.15, 0, 0.6}, {0.001, 1});
  paint.density_spread = of_glint({"density_spread", Role::texture, 2, 2, 0.2, {}, 2}, {0, 16});
}

}  // namespace glintkit::detail
