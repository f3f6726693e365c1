#include "host/fit/results/flakes.h"

#include "host/fit/mean/profile.h"
#include "host/fit/results/variogram.h"
#include "model/photograph/flake_tilt.h"

namespace glintkit::detail {
namespace {

/// A paint of real flakes, as one photograph shows it.
class RealPaint {
 public:
  RealPaint(const FitProblem& problem, const VectorXd& x, std::size_t shot,
            std::optional<double> index)
      : shot_(problem.shots()[shot]),
        geometry_(problem.geometry(x, shot)),
        appearance_(problem.appearance(x, shot)),
        flakes_{index.value_or(1), problem.widths(x, index ? "flake_alpha" : "alpha"),
                index ? problem.parameters().get(x, "flake_tail") : 0} {}

  /// `gain` scales the flakes' light.
  double mean(const SurfacePoint<float>& point, float field, double gain = 1) const {
    const Directions<float> d = appearance_.flakes.turned(point.directions);
    const double passage = flakes_.passage(d);
    PaintWeights paint = appearance_.paint;
    paint.coat_shading *= flakes_.index > 1 ? 0 : 1;  // `passage` is its exact form
    paint.diffuse *= static_cast<float>(passage);
    const auto brdf = static_cast<float>(gain * passage * flakes_.brdf(d));
    return appearance_.sensor.respond(paint.radiance(point, brdf) *
                                      appearance_.lens.transmission(field));
  }

  double mean_at(float x, float y, double gain = 1) const {
    return mean(surface_point(geometry_, x, y), shot_.frame.field(x, y), gain);
  }

  /// What `sparkle_power` would be with one flake to the UV unit squared. It is the square of the
  /// flakes' mean light over the number that are lit in a pixel.
  double unit_power(const Block& block) const {
    const auto [x, y] = block.centre;
    const SurfacePoint<float> point = surface_point(geometry_, x, y);
    const double light = (mean_at(x, y, 1.1) - mean_at(x, y, 0.9)) / 0.2;  // through any tone curve
    const double lit = square(pixel_size(geometry_, block.centre)) * lamp_solid_angle(point.uv) *
                       flakes_.chance_lit(appearance_.flakes.turned(point.directions));
    return lit > 1e-200 ? square(light) / lit : 0;
  }

 private:
  /// The lamp is a flat disc that faces the sample's middle.
  double lamp_solid_angle(const Vec2<float>& uv) const {
    const Vec3<float>& middle = geometry_.curvature.apex;
    const Vec3<float> axis = geometry_.light.seen_from(Vec2<float>{middle.x, middle.y});
    const Vec3<float> ray = geometry_.light.seen_from(uv);
    return pi * square(std::tan(shot_.photograph.lamp_deg.value_or(1) * pi / 360)) *
           dot(normalize(axis), normalize(ray)) * dot(axis, axis) / dot(ray, ray);
  }

  const PreparedPhotograph& shot_;
  Geometry geometry_;
  Appearance appearance_;
  BuriedFlakes flakes_;
};

class FlakeFit {
 public:
  FlakeFit(const FitProblem& problem, const Solution& shader, std::optional<double> index)
      : problem_(problem), parameters_(problem.parameters()), index_(index), solution_(shader) {
    if (index) {
      VectorXd& x = solution_.x;
      x = parameters_.with(x, "flake_alpha", parameters_.get(x, "alpha") / *index);
    }
  }

  const Solution& solution() const { return solution_; }

  void measure_sparkle() {
    for (std::size_t i = 0; const PreparedPhotograph& shot : problem_.shots()) {
      const RealPaint paint = paint_of(solution_.x, i);
      const double blur = parameters_.get(solution_.x, FitProblem::own("blur_px", i++));
      variograms_.push_back(
          variograms(shot, blur, [&](float x, float y) { return paint.mean_at(x, y); }));
    }
  }

  /// Without a coat index this refits the shader's lobes to the means alone, since real flakes do
  /// not sparkle quite as its cells do.
  void fit_means() {
    Names free = parameters_.in({Role::lobes, Role::tilt});
    std::erase_if(free, [&](const std::string& name) {
      const bool is_unseen = shows_points()
                                 ? name == "coat_ratio"
                                 : is_of_coat(name) && parameters_.get(solution_.x, "coat") == 0;
      return is_unseen || (index_ && name == "alpha");
    });
    const Profile profile(
        problem_,
        [this](const VectorXd& x, std::size_t shot) -> Profile::Mean {
          return [paint = paint_of(x, shot)](const SurfacePoint<float>& point, float field) {
            return paint.mean(point, field);
          };
        },
        shows_points() && !variograms_.empty() ? equal_counts() : Profile::Extra{});
    LeastSquaresSummary best = profile.fit(solution_.x, free);
    // The shader's fit may have a coat only to make up for the tail that its lobe lacks.
    if (index_ && !shows_points() && parameters_["coat"].low == 0) {
      Names uncoated = free;
      std::erase_if(uncoated, is_of_coat);
      LeastSquaresSummary other = profile.fit(parameters_.with(best.x, "coat", 0), uncoated);
      if (other.cost < best.cost + 10 * profile.dispersion(best.x)) {
        best = std::move(other);
        free = uncoated;
      }
    }
    solution_.x = best.x;
    solution_.spread = profile.spread(solution_.x, free) + profile.carried(solution_, free);
  }

  RealFlakes count() const {
    RealFlakes counted;
    std::vector<std::size_t> shots;
    std::vector<std::array<Variogram, PreparedPhotograph::patches>> patches;
    double clipped = 0;
    double pixels = 0;
    bool is_display_encoded = false;
    for (std::size_t i = 0; i < problem_.shots().size(); ++i) {
      const PreparedPhotograph& shot = problem_.shots()[i];
      if (shot.photograph.lamp_deg && shot.photograph.mm_per_uv) {
        shots.push_back(i);
        patches.emplace_back();
        is_display_encoded |= shot.photograph.is_display_encoded;
        each_usable(i, [&](std::size_t b, double weight) {
          patches.back()[shot.blocks[b].patch].add(variograms_[i][b], weight);
        });
        const RealPaint paint = paint_of(solution_.x, i);
        for (const Block& block : shot.blocks) {
          if (paint.mean_at(block.centre.x, block.centre.y) < shot.luminance.white / 2) {
            clipped += block.clipped * block.pixels;
            pixels += block.pixels;
          }
        }
      }
    }
    // Each photograph has its own blur, so powers are pooled, and not variograms.
    const auto measured = [&](int left_out) {
      double power = 0;
      for (const auto& own : patches) {
        Variogram sum;
        for (int patch = 0; patch < PreparedPhotograph::patches; ++patch) {
          sum.add(own[patch], patch == left_out ? 0 : 1);
        }
        power += sparkle_power(sum) * sum.pairs[0] / 2;
      }
      return power;
    };
    const auto expected = [&](const VectorXd& x, int left_out) {
      double power = 0;
      for (const std::size_t i : shots) {
        const PreparedPhotograph& shot = problem_.shots()[i];
        const RealPaint paint = paint_of(x, i);
        each_usable(i, [&](std::size_t b, double weight) {
          if (shot.blocks[b].patch != left_out) {
            power += weight * variograms_[i][b].pairs[0] / 2 * paint.unit_power(shot.blocks[b]) /
                     square(*shot.photograph.mm_per_uv);
          }
        });
      }
      return power;
    };
    const Estimate log_count = jackknife(
        [&](int patch) { return std::log(expected(solution_.x, patch) / measured(patch)); });
    const Estimate lobes = solution_.derived([&](const VectorXd& x) { return expected(x, -1); });
    // Denoising and sharpening change a display image's sparkle in ways that nothing here sees.
    const double processing = is_display_encoded ? 0.5 : 0.03;
    // Sparkles that clip hide their strength, and so do the blocks left out for them.
    const double clipping = 100 * clipped / max(pixels, 1.0);
    const double reach =
        std::exp(std::hypot(log_count.high - log_count.value, std::log(lobes.high / lobes.value),
                            processing + clipping));
    const double value = std::exp(log_count.value);
    counted.is_count_clipped = clipping > 0.2;
    counted.estimates["flakes_per_mm2"] = {value, value / reach, value * reach};
    return counted;
  }

 private:
  RealPaint paint_of(const VectorXd& x, std::size_t shot) const {
    return {problem_, x, shot, index_};
  }

  /// True if each photograph shows one point of the lobe.
  bool shows_points() const { return problem_.spans_less_than(least_slope_span); }

  /// Calls visit(block's index, weight) for the blocks whose sparkle is worth counting: well below
  /// white, and with enough of their light from flakes.
  template <class Visit>
  void each_usable(std::size_t index, Visit visit) const {
    const PreparedPhotograph& shot = problem_.shots()[index];
    const RealPaint paint = paint_of(solution_.x, index);
    for (std::size_t b = 0; b < shot.blocks.size(); ++b) {
      const auto [x, y] = shot.blocks[b].centre;
      const double mean = paint.mean_at(x, y);
      const double flakes = 1 - paint.mean_at(x, y, 0) / mean;
      if (shot.blocks[b].clipped < 0.02 && flakes > 0.02) {
        visit(b, square(flakes) / mean / shot.bright);
      }
    }
  }

  /// A few points of the lobe cannot tell its tail from the base, but only flakes sparkle: every
  /// photograph must give the same count.
  Profile::Extra equal_counts() const {
    std::vector<std::pair<std::size_t, double>> powers;
    for (std::size_t shot = 0; shot < variograms_.size(); ++shot) {
      Variogram sum;
      for (const Variogram& block : variograms_[shot]) {
        sum.add(block, 1);
      }
      const double power = sparkle_power(sum);
      if (power > 0.3 * sum.halved_squares[0] / sum.pairs[0] &&
          problem_.shots()[shot].luminance.clipped_fraction < 2e-3) {
        powers.emplace_back(shot, power);
      }
    }
    if (powers.size() < 2) {
      return {};
    }
    return [this, powers](const VectorXd& x) -> VectorXd {
      VectorXd counts(std::ssize(powers));
      for (Eigen::Index i = 0; const auto& [shot, power] : powers) {
        const std::vector<Block>& blocks = problem_.shots()[shot].blocks;
        counts[i++] =
            std::log(paint_of(x, shot).unit_power(blocks[blocks.size() / 2]) / power + 1e-300);
      }
      constexpr double deviation = 0.15;  // real flakes are not quite equal
      return (counts.array() - counts.mean()) / deviation;
    };
  }

  const FitProblem& problem_;
  const Parameters& parameters_;
  std::optional<double> index_;
  Solution solution_;
  std::vector<std::vector<Variogram>> variograms_;
};

}  // namespace

RealFlakes fit_real_flakes(const FitProblem& problem, const Solution& shader,
                           std::optional<double> coat_index, bool has_sparkle) {
  const bool is_countable =
      has_sparkle && std::ranges::any_of(problem.shots(), [](const PreparedPhotograph& shot) {
        return shot.photograph.lamp_deg && shot.photograph.mm_per_uv;
      });
  if (!is_countable && !coat_index) {
    return {};
  }
  FlakeFit fit(problem, shader, coat_index);
  if (has_sparkle) {
    fit.measure_sparkle();
  }
  fit.fit_means();
  RealFlakes flakes = is_countable ? fit.count() : RealFlakes{};
  if (coat_index) {
    const Parameters& parameters = problem.parameters();
    for (const char* name : {"flake_alpha", "flake_tail"}) {
      flakes.estimates[name] = parameters.estimate(fit.solution(), name);
    }
    flakes.estimates["flake_tilt_deg"] = fit.solution().derived([&](const VectorXd& x) {
      const double tail = max(parameters.get(x, "flake_tail"), 1e-6);
      const double median = parameters.get(x, "flake_alpha") * std::sqrt((exp2(tail) - 1) / tail);
      return std::atan(median) * 180 / pi;
    });
  }
  return flakes;
}

}  // namespace glintkit::detail
