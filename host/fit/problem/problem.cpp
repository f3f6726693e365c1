#include "host/fit/problem/problem.h"

#include <numbers>

#include "backend/support/errors.h"
#include "host/materials/parameter_table.h"

namespace glintkit::detail {
namespace {

constexpr double least_alpha = 0.01;
constexpr double skirt_ratio = 0.1;
constexpr double least_blur = 0.3;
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

}  // namespace

FitProblem::FitProblem(const std::vector<PreparedPhotograph>& shots, const FitOptions& options)
    : poses(shots.size(), Pose::tilted),
      shots_(shots),
      ranges_(in_terms_of_alpha(options.ranges)),
      pixel_size_(pixel_size(shots[0].frame.geometry, shots[0].frame.window.centre())) {
  for (std::size_t i = 0; i < shots.size(); ++i) {
    add_photograph(i);
    add_camera(shots[i]);
  }
  add_paint(options);
  for (const auto& [name, range] : ranges_) {
    std::string known;
    for (const std::string& other : accepted_) {
      known += std::isdigit(other.back()) != 0 ? "" : other + ", ";
    }
    require(std::ranges::count(accepted_, name) > 0, "this fit has no parameter '", name,
            "' to fix or bound; it has ", known, "and roughness");
  }
}

std::string FitProblem::own(std::string_view name, std::size_t owner) {
  return owner == 0 ? std::string(name) : std::string(name) + "_" + std::to_string(owner + 1);
}

Names FitProblem::of_each(std::string_view name) const {
  Names names;
  for (std::size_t shot = 0; shot < shots_.size(); ++shot) {
    if (parameters_.has(own(name, shot))) {
      names.push_back(own(name, shot));
    }
  }
  return names;
}

bool FitProblem::is_defocused(const VectorXd& x) const {
  return std::ranges::all_of(of_each("blur_px"), [&](const std::string& name) {
    const Parameter& blur = parameters_[name];
    return !blur.is_limited_by_user && parameters_.get(x, name) > 0.97 * blur.high;
  });
}

bool FitProblem::spans_less_than(double slope) const {
  return std::ranges::all_of(shots_, [&](const PreparedPhotograph& shot) {
    const Range own = shot.slopes(shot.frame.geometry);
    return own.high - own.low < slope;
  });
}

double FitProblem::least_slope() const {
  double least = INFINITY;
  for (const PreparedPhotograph& shot : shots_) {
    least =
        min(least, shot.photograph.rig.has_free_pose() ? 0 : shot.slopes(shot.frame.geometry).low);
  }
  return least;
}

double FitProblem::density_at_level(double lut_level) const {
  return 2 * (lut_level * std::numbers::ln2 - std::log(pixel_size_));
}

void FitProblem::add(Parameter parameter, std::optional<std::size_t> owner,
                     std::optional<Range> allowed) {
  const Range limits = allowed.value_or(Range{parameter.low, parameter.high});
  Names spellings{parameter.name};
  if (owner) {
    spellings.push_back(text(parameter.name, "_", *owner + 1));
    parameter.name = own(parameter.name, *owner);
  }
  if (parameters_.has(parameter.name)) {
    return;
  }
  for (const std::string& spelling : spellings) {
    if (std::ranges::count(accepted_, spelling) == 0) {
      accepted_.push_back(spelling);
    }
    if (const auto given = ranges_.find(spelling); given != ranges_.end()) {
      parameter.low = in_range(spelling.c_str(), given->second.low, limits.low, limits.high);
      parameter.high = in_range(spelling.c_str(), given->second.high, parameter.low, limits.high);
      parameter.is_limited_by_user = true;
      parameter.is_optional = false;
      parameter.prior = INFINITY;
    }
  }
  parameters_.add(std::move(parameter));
}

void FitProblem::add_photograph(std::size_t index) {
  const PreparedPhotograph& shot = shots_[index];
  const Photograph& photograph = shot.photograph;
  if (photograph.rig.has_free_pose()) {
    const double width = shot.frame.width;
    const double height = shot.frame.height;
    const double step = max(width, height) / 500;
    add({"highlight_x_px", Role::pose, -width / 2, 1.5 * width, step, {}, shot.brightest.x}, index);
    add({"highlight_y_px", Role::pose, -height / 2, 1.5 * height, step, {}, shot.brightest.y},
        index);
  }

  // One photograph sets the unit of brightness: the first whose exposure is known, or the first.
  const auto known = std::ranges::find_if(
      shots_, [](const PreparedPhotograph& each) { return each.photograph.exposure.has_value(); });
  const PreparedPhotograph& unit = known == shots_.end() ? shots_.front() : *known;
  const double exposure = photograph.exposure.value_or(unit.photograph.exposure.value_or(1) *
                                                       shot.bright / unit.bright);
  in_range("an exposure", exposure, 1e-20, 1e20);
  const double error = photograph.exposure ? photograph.exposure_error : INFINITY;
  const double room = &shot == &unit || error == 0 ? 1 : 1e6;
  add({"exposure", Role::lobes, exposure / room, exposure * room, 0.03, 0, exposure,
       room > 1 ? error / 0.03 : INFINITY},
      index, Range{1e-20, 1e20});

  const double typical = shot.typical;
  const double noise = shot.noise_ceiling;
  add({"blur_px", Role::texture, least_blur, shot.frame.max_blur, 0.05, 0, 1}, index,
      Range{0.1, Lens::largest_blur});
  add({"shot_noise", Role::texture, 0, typical, 0.1, 1e-5 * typical, 0.3 * square(noise) * typical},
      index, not_negative);
  add({"read_noise", Role::texture, 0, typical, 0.1, 0.3 * noise * typical, 0.2 * noise * typical},
      index, not_negative);
}

void FitProblem::add_camera(const PreparedPhotograph& shot) {
  const Photograph& photograph = shot.photograph;
  const auto camera =
      static_cast<std::size_t>(in_range("a camera's number", photograph.camera, 0, 1e6));
  add({"corner_blur_ratio", Role::texture, 0.7, 3, 0.1, 0, 1, 0.25 / 0.1}, camera);
  if (!photograph.is_flat_fielded) {
    add({"falloff", Role::camera, 0, 0.95, 0.03, {}, 0, 0.35 / 0.03, true}, camera);
  }
  if (photograph.is_display_encoded) {
    // These priors span the curves that cameras put on their JPEGs.
    add({"tone_contrast", Role::camera, 0.5, 2, 0.04, 0, 1, 0.15 / 0.04, true}, camera);
    add({"tone_shoulder", Role::camera, 0, 20, 0.2, 1, 0, 0.8 / 0.2, true}, camera);
  }
}

void FitProblem::add_paint(const FitOptions& options) {
  double bright = 0;
  double dark = INFINITY;
  double typical = INFINITY;
  for (std::size_t i = 0; i < shots_.size(); ++i) {
    const double exposure = parameters_[own("exposure", i)].start;
    bright = max(bright, shots_[i].bright / exposure);
    dark = min(dark, shots_[i].dark / exposure);
    typical = min(typical, shots_[i].typical / exposure);
  }
  const double lobe = bright / 4;  // a lobe of this weight is about as bright as the highlight
  add({"ambient", Role::camera, 0, bright, 0.05 * dark, {}, 0, 0.7 / 0.05, true}, {}, not_negative);
  add({"diffuse", Role::lobes, 0, 100 * bright, 0.03, 0.1 * typical, pi * dark}, {}, not_negative);
  if (shows_highlight()) {
    add({"coat", Role::lobes, 0, 1e4 * lobe, 0.15, 1e-3 * lobe, 0}, {}, not_negative);
  } else {
    // A GGX skirt of this weight is as bright as the photograph nearest to the highlight.
    const double skirt = bright * 4 * pi * square(square(least_slope()) / (0.2 * skirt_ratio));
    add({"coat", Role::lobes, 0, 30 * skirt, 0.03 * skirt, {}, 0}, {}, not_negative);
  }
  if (ranges_.contains("coat_alpha")) {
    add({"coat_alpha", Role::lobes, 1e-4, 1, 0.1, 0, 0.02});
  } else {
    // A coat is sharper than the flakes under it. Left free, it would stand in for smooth flakes.
    is_coat_a_skirt_ = !shows_highlight() && !ranges_.contains("coat");
    parameters_.add(is_coat_a_skirt_
                        ? Parameter{"coat_ratio", Role::lobes, 0.03, 0.5, 0.02, {}, skirt_ratio}
                        : Parameter{"coat_ratio", Role::lobes, 0.01, 0.5, 0.1, 0, 0.1, 0.5 / 0.1});
    accepted_.emplace_back("coat_alpha");
  }
  // Only grazing angles show it.
  const bool is_grazed = std::ranges::any_of(shots_, [](const PreparedPhotograph& shot) {
    return shot.span(shot.frame.geometry,
                     [](const SurfacePoint<float>& point) {
                       return min(point.directions.l.z, point.directions.v.z);
                     })
               .low < 0.55;
  });
  const double shading = options.coat_index.value_or(1) > 1 ? 1 : 0;
  const bool is_known = options.coat_index || !is_grazed;
  add({"coat_shading",
       Role::camera,
       shading,
       is_known ? shading : 1,
       0.1,
       {},
       shading,
       INFINITY,
       !is_known},
      {}, Range{0, 1});
  add({"flake_brightness", Role::lobes, 0, 1e4 * lobe, 0.03, 1e-3 * lobe, lobe}, {}, not_negative);

  // These come last: a change in any other reuses the glint render before it.
  add({"anisotropy", Role::pose, 0.125, 8, 0.03, 0, 1});
  add({"direction_deg", Role::pose, -360, 360, 3, {}, 0});
  add({"alpha", Role::lobes, least_alpha, 1, 0.03, 0, 0.2});
  // Past these levels nearly every cell is on the LUT's first level, or smooth.
  add({"log_density",
       Role::texture,
       max(density_at_level(-5), 0.0),
       density_at_level(options.lut->shape().levels + 8),
       0.25,
       {},
       density_at_level(4)},
      {}, Range{0, 100});
  add({"relative_area", Role::texture, 1, 1, 0.15, 0, 0.6}, {}, Range{0.001, 1});
  add({"density_spread", Role::texture, 2, 2, 0.2, {}, 2}, {}, Range{0, 16});
  if (options.coat_index) {
    check_material_parameter("coat_index", *options.coat_index);
    add({"flake_alpha", Role::tilt, least_alpha / 3, 1, 0.03, 0, 0.1});
    add({"flake_tail", Role::tilt, 0, 1.5, 0.05, {}, 0.2});
  }
}

double FitProblem::coat_alpha(const VectorXd& x) const {
  return parameters_.has("coat_alpha")
             ? parameters_.get(x, "coat_alpha")
             : min(parameters_.get(x, "alpha") * parameters_.get(x, "coat_ratio"), widest_coat);
}

VectorXd FitProblem::with_coat(VectorXd x, double ratio, double peak) const {
  const double alpha = parameters_.get(x, "alpha");
  x = parameters_.has("coat_alpha") ? parameters_.with(x, "coat_alpha", ratio * alpha)
                                    : parameters_.with(x, "coat_ratio", ratio);
  return parameters_.with(
      x, "coat", parameters_.get(x, "flake_brightness") * peak * square(coat_alpha(x) / alpha));
}

Alpha FitProblem::widths(const VectorXd& x, std::string_view name) const {
  const double mean = parameters_.get(x, name);
  const double stretch = std::sqrt(parameters_.get(x, "anisotropy"));
  return {static_cast<float>(mean * stretch), static_cast<float>(mean / stretch)};
}

Appearance FitProblem::appearance(const VectorXd& x, std::size_t shot, int replicate) const {
  const Photograph& photograph = shots_[shot].photograph;
  const auto get = [&](std::string_view name, std::size_t owner = 0) {
    return static_cast<float>(parameters_.get(x, own(name, owner)));
  };
  const float exposure = get("exposure", shot);
  const float direction = get("direction_deg") * (pi / 180);
  const auto coat = static_cast<float>(coat_alpha(x));
  const float skirt =
      is_coat_a_skirt_ ? square(static_cast<float>(skirt_ratio) * get("alpha") / coat) : 1;
  const float blur = get("blur_px", shot);
  const float falloff = photograph.is_flat_fielded ? 0 : get("falloff", photograph.camera);
  const auto tone = [&](std::string_view name, float none) {
    return photograph.is_display_encoded ? get(name, photograph.camera) : none;
  };
  return {
      {widths(x, "alpha"),
       {std::cos(direction), -std::sin(direction)},  // anticlockwise, and y runs down
       {get("log_density"), get("relative_area"), get("density_spread")}},
      {exposure * get("flake_brightness"), exposure * get("diffuse"),
       exposure * get("coat") * skirt, coat, exposure * get("ambient"), get("coat_shading")},
      {blur, blur * get("corner_blur_ratio", photograph.camera), inverse_sqrt(1 - falloff) - 1},
      {get("shot_noise", shot), get("read_noise", shot), shots_[shot].luminance.white,
       tone("tone_contrast", 1), tone("tone_shoulder", 0), photograph.is_demosaiced},
      // Replicate 0 is left out: a simulated photograph is likely to show that very pattern.
      // Photographs step through the others at different rates, so that their luck is unrelated.
      101 + 997 * static_cast<int>(shot) + replicate * static_cast<int>(2 * shot + 1)};
}

Geometry FitProblem::geometry(const VectorXd& x, std::size_t shot) const {
  const Rig& rig = shots_[shot].photograph.rig;
  if (!rig.has_free_pose()) {
    return shots_[shot].frame.geometry;
  }
  return geometry_with_highlight(rig,
                                 {parameters_.get(x, own("highlight_x_px", shot)),
                                  parameters_.get(x, own("highlight_y_px", shot))},
                                 poses[shot]);
}

}  // namespace glintkit::detail
