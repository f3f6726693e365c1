// The parameters of one fit: their names, ranges and priors.
#pragma once

#include "host/fit/photograph/prepared.h"
#include "host/fit/problem/parameters.h"

namespace glintkit::detail {

/// Red and blue, each over green.
struct ColorHandles {
  Handle red, blue;
};

struct PaintHandles {
  Handle alpha, tail, buried_alpha, buried_tail, anisotropy, direction_deg;
  Handle flake_brightness, diffuse, ambient, coat, coat_alpha, coat_shading;
  ColorHandles flake_color, base_color, coat_color;
  Handle tint;
  /// The equal flakes to the UV unit squared that would sparkle alike, which is what an image shows
  /// best: density / (sparkle^2 (1 + size_spread^2)).
  Handle count;
  Handle size_spread, sparkle, glint_angle_deg;
  Handle log_density, relative_area, density_spread;
  Handle pattern_in_lobe, pattern_in_base, pattern_octave, pattern_breadth;
};

/// Photographs of one camera share the handles of its lens and its processing.
struct PhotographHandles {
  Handle highlight_x, highlight_y, exposure, blur, shot_noise, read_noise;
  Handle falloff, corner_blur, skirt, color_noise, mosaic, tone_contrast, tone_shoulder;
  Handle sharpening, sharpening_px, denoising, chroma_smoothing;
};

class FitProblem {
 public:
  /// A coat whose highlight is out of view has about this alpha, for all that can be told.
  static constexpr double usual_coat_alpha = 0.02;

  /// Throws for a range with an unknown name or impossible ends.
  FitProblem(const std::vector<PreparedPhotograph>& photographs, const FitOptions& options);

  const std::vector<PreparedPhotograph>& photographs;
  const FitOptions& options;
  Parameters parameters;
  PaintHandles paint;
  std::vector<PhotographHandles> of_photograph;
  std::vector<Pose> poses;  // heeded where a photograph's pose is free

  bool is_in_color = false, has_display_encoding = false;  // in any photograph
  /// Whether any photograph takes in the direction of mirror reflection.
  bool shows_highlight = false;
  /// Whether each shows one point of the lobe, as under a distant light.
  bool shows_single_slopes = true;
  /// Away from its highlight only a coat's skirt shows, which goes as its weight times its alpha
  /// squared. `paint.coat` is then the weight that one of the usual alpha would need.
  bool is_coat_a_skirt = false;
  /// The glint angle was given, or the capture shows it.
  bool knows_glint_angle = false;
  /// The first that is given. It stands for any that is not.
  std::optional<double> lamp_deg;

  /// Without a known glint angle, a lamp's size alone is taken to spread the sparkles.
  bool has_mirror_flakes() const { return lamp_deg && !knows_glint_angle; }

  /// The log density at which the typical cell of the first photograph reads this LUT level.
  double density_at_level(double lut_level) const;
  /// The count that lights about this many flakes in a pixel of its highlight.
  double count_lighting(double flakes) const;

  /// From the material's `coat` to the F0 of its highlight in the photograph's units.
  double coat_unit() const;

 private:
  /// `allowed` is how far a user's range may go, if further than the parameter's own.
  Handle add(Parameter parameter, std::optional<std::size_t> owner = {},
             std::optional<Range> allowed = {});
  /// A parameter that this capture cannot have is a constant, without a name.
  Handle add_if(bool applies, Parameter parameter, std::optional<std::size_t> owner = {},
                std::optional<Range> allowed = {});
  double least_slope() const;
  void add_photograph(std::size_t index);
  void add_lobes();
  void add_colors();
  void add_blur(std::size_t index);
  void add_textures();

  std::map<std::string, Range> ranges_;
  std::vector<std::string> accepted_;
  double pixel_size_;
};

}  // namespace glintkit::detail
