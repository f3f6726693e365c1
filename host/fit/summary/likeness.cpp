#include "host/fit/summary/likeness.h"

#include "backend/support/errors.h"

namespace glintkit::detail {
namespace {

using Kind = Statistic::Kind;

/// From a change in the cube roots of X, Y and Z to CIELAB's L*, a* and b*.
constexpr double per_lightness = 116;
constexpr std::array per_hue{500.0, 200.0};
/// The bands up to 8 pixels, which the eye takes for texture at full zoom.
constexpr int textured_scales = 5;

Rings::Facts facts_of(const Rings& rings, const Statistic& statistic) {
  Rings::Facts all;
  for (int ring = statistic.first_ring; ring < statistic.end_ring; ++ring) {
    const Rings::Facts& own = rings.facts(ring);
    all.pixels += own.pixels;
    const double share = own.pixels / max(all.pixels, 1.0);
    all.angle_deg = mix(all.angle_deg, own.angle_deg, share);
    all.reference = mix(all.reference, own.reference, share);
  }
  return all;
}

}  // namespace

Likeness Match::likeness() const {
  // By scale and ring. A band's error joins those of its size and of its shape.
  struct Band {
    double size = 0, squared_error = 0;
  };
  std::map<std::pair<int, int>, Band> tones, bands;
  double color_error = 0, color_size = 0;
  for (Eigen::Index i = 0; i < observed.size(); ++i) {
    const Statistic& s = statistics[i];
    const Rings::Facts facts = facts_of(rings, s);
    const double root = std::cbrt(facts.reference / white), error = fitted[i] - observed[i];
    // A wide ring counts for more than a narrow one, as it would in a walk out from the highlight.
    const double width = s.end_ring * s.end_ring - s.first_ring * s.first_ring;
    Band& own = (s.is_of_mean() ? tones : bands)[{s.scale, s.first_ring}];
    if (s.kind == Kind::brightness || s.kind == Kind::hue) {
      own.size = width;
      own.squared_error +=
          square(error * root / 3 * (s.kind == Kind::hue ? per_hue.at(s.part) : per_lightness));
    } else if (s.kind == Kind::amplitude && s.scale < textured_scales) {
      own.size = width * root * per_lightness * std::exp(observed[i]);
      own.squared_error += square(std::expm1(error));
    } else if (s.kind == Kind::tails || s.kind == Kind::skew) {
      own.squared_error += square(error);
    } else if (s.kind == Kind::color_contrast) {
      const double size = width * root * per_hue.at(s.part) * std::exp(observed[i]);
      color_size += size;
      color_error += size * abs(std::expm1(error));
    }
  }
  const auto mean_error = [](const auto& all, double& size) {
    double sum = 0;
    for (const auto& [place, own] : all) {
      size += own.size;
      sum += own.size * std::sqrt(own.squared_error);
    }
    return sum / size;
  };
  double widths = 0, size = 0;
  return {mean_error(tones, widths), mean_error(bands, size), color_error / (color_size + size)};
}

std::vector<MatchedStatistic> Match::rows() const {
  std::vector<MatchedStatistic> rows;
  for (Eigen::Index i = 0; i < observed.size(); ++i) {
    const Statistic& s = statistics[i];
    const Rings::Facts facts = facts_of(rings, s);
    const char* name = s.kind == Kind::brightness                      ? "brightness"
                       : s.kind == Kind::amplitude                     ? "contrast"
                       : s.kind == Kind::tails                         ? "tails"
                       : s.kind == Kind::color_contrast && s.part == 0 ? "colour contrast"
                                                                       : nullptr;
    if (name != nullptr && facts.pixels > 0) {
      // A band of lightness is half the contrast in linear light.
      const double unit = s.is_of_mean() ? facts.reference : s.kind == Kind::tails ? 1 : 2;
      rows.push_back({s.is_of_mean() ? name : text(name, " at ", 1 << s.scale, " px"),
                      facts.angle_deg, unit * std::exp(observed[i]), unit * std::exp(fitted[i]),
                      deviations[i]});
    }
  }
  return rows;
}

}  // namespace glintkit::detail
