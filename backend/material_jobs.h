// What can be asked of a material at each sample of a list.
//
// A job has `channels()`, and `evaluate(source, values)`, where a Source is as in model/fields.h.
#pragma once

#include "model/surface.h"

namespace glintkit {

inline constexpr int most_channels = 6;

template <class Real, class Source>
GLINTKIT_INLINE Directions<Real> read_directions(const Surface<Real>& surface,
                                                 const Source& source) {
  return directions(surface.inside(read_vector<Real>(source, Field::light)),
                    surface.inside(read_vector<Real>(source, Field::view)));
}

template <class Real, class Source>
GLINTKIT_INLINE GlintPatch<Real> read_patch(const Surface<Real>& surface, const Source& source) {
  return surface.patch(read_pair<Real>(source, Field::uv),
                       read_matrix<Real>(source, Field::footprint));
}

enum class Reflection : std::uint8_t { brdf, ndf, pdf };

/// The three quantities that need D, which an earlier pass may have found.
template <bool Glints>
struct Reflect {
  MaterialModel material;
  Reflection quantity;
  bool is_rgb;

  GLINTKIT_INLINE int channels() const { return is_rgb ? 3 : 1; }

  template <class Source, class Real>
  GLINTKIT_INLINE void evaluate(const Source& source, Real* values) const {
    const Surface<Real> surface(material, source);
    const Directions<Real> d = read_directions(surface, source);
    HuedNdf<Real> ndf{0.0F, {0.0F, 0.0F}};
    Real mass = 1.0F;
    if constexpr (Glints) {
      const GlintPatch<Real> patch = read_patch(surface, source);
      Footprint<Real> spread{};
      const bool is_filtered = source.has(Field::slope_footprint);
      if (is_filtered) {
        spread = read_matrix<Real>(source, Field::slope_footprint);
        spread = {surface.inside(spread.dx), surface.inside(spread.dy)};
      }
      ndf = patch.ndf(d, surface.has_tint(), is_filtered ? &spread : nullptr);
      if (quantity == Reflection::pdf) {
        mass = max(patch.mass().total, 1e-20F);
      }
    } else {
      ndf.plain =
          source.has(Field::ndf) ? read_number<Real>(source, Field::ndf) : surface.lobe().ndf(d);
    }
    if (quantity == Reflection::brdf) {
      const BrdfTerms<Real> terms = surface.terms(d, surface.energy(d.v));
      put(terms.rest + terms.gain * (Glints ? ndf.rgb(surface.tints()) : grey(ndf.plain)), values);
      return;
    }
    if (quantity == Reflection::pdf) {  // the zero vector stands for no sample
      ndf.plain =
          ndf.plain * select(dot(d.l, d.l) > 0.5F, surface.lobe().sampled_share(d) / mass, 0.0F);
    }
    values[0] = ndf.plain + surface.taint() + d.taint;
  }
};

template <bool Glints>
struct DrawLight {
  MaterialModel material;
  int random_count;

  GLINTKIT_INLINE static int channels() { return 3; }

  template <class Source, class Real>
  GLINTKIT_INLINE void evaluate(const Source& source, Real* values) const {
    const Surface<Real> surface(material, source);
    const Vec3<Real> view = read_vector<Real>(source, Field::view);
    const Vec3<Real> v = surface.inside(normalize(view));
    Real given[3] = {0.0F, 0.0F, 0.0F};
    random_count == 3 ? source.read(Field::random, given, 3) : source.read(Field::random, given, 2);
    Real bad = surface.taint() + taint(view);
    for (Real& number : given) {
      bad = select(number >= 0.0F && number <= 1.0F, bad, as_float(0x7FC00000U));
      number = clamp(number, 0.0F, 0.99999994F);
    }
    const Vec3<Real> random{given[0], given[1], given[2]};
    Vec3<Real> light;
    if constexpr (Glints) {
      const GlintPatch<Real> patch = read_patch(surface, source);
      light = patch.sample(patch.mass(), v, random);
      bad = bad + patch.taint();
    } else {
      light = surface.lobe().sample(v, random);
    }
    put(select(v.z > 0.0F, surface.outside(light), grey<Real>(0.0F)) + grey(bad), values);
  }
};

/// G1 if `samples` is 0, and otherwise the split albedo from that many.
struct MeasureView {
  MaterialModel material;
  int samples;

  GLINTKIT_INLINE int channels() const { return samples > 0 ? 2 : 1; }

  template <class Source, class Real>
  GLINTKIT_INLINE void evaluate(const Source& source, Real* values) const {
    const Surface<Real> surface(material, source);
    const Vec3<Real> view = read_vector<Real>(source, Field::view);
    const Vec3<Real> v = surface.inside(normalize(view));
    const Vec2<Real> found = samples > 0
                                 ? surface.lobe().split_albedo(v, samples) * surface.relative_area()
                                 : Vec2<Real>{surface.lobe().g1(v), 0.0F};
    const Real bad = surface.taint() + taint(view);
    values[0] = found.x + bad;
    values[1] = found.y + bad;
  }
};

/// The pyramid level, the cells visited, and the finer level's filter ellipse in UV: its two radii,
/// and the longer one's angle in degrees.
struct Diagnose {
  GlintModel glint;

  GLINTKIT_INLINE static int channels() { return 5; }

  template <class Source, class Real>
  GLINTKIT_INLINE void evaluate(const Source& source, Real* values) const {
    const Vec2<Real> uv = read_pair<Real>(source, Field::uv);
    const auto footprint = place_in_pyramid(glint, read_matrix<Real>(source, Field::footprint));
    Real cells = 0.0F;
    for (int step = 0; step < footprint.steps(); ++step) {
      const Mask<Real> counts = footprint.blend > (step == 0 ? -1.0F : 0.0F);
      each_cell(glint, uv, footprint, step,
                [&](const Cell<Real>& /*cell*/, Bits<Real> /*seed*/, Real weight) {
                  cells = select(counts && weight > 0.0F, cells + 1.0F, cells);
                });
    }
    const Real half_difference = 0.5F * (footprint.uu - footprint.vv);
    const Real major2 =
        0.5F * (footprint.uu + footprint.vv) + sqrt(square(half_difference) + square(footprint.uv));
    const Real minor2 = square(footprint.cross) / max(major2, 1e-30F);
    const Real cell2 = 1.0F / square(cells_per_uv(glint, footprint.level));
    const Real bad = taint(uv) + footprint.taint;
    values[0] = footprint.level + footprint.blend + bad;
    values[1] = cells + bad;
    values[2] = sqrt(major2 + cell2) + bad;
    values[3] = sqrt(minor2 + cell2) + bad;
    values[4] = angle_of(half_difference, footprint.uv) * (90 / pi) + bad;
  }
};

/// The first pass of a glint material's grid: its terms, for each light and view.
struct FindTerms {
  MaterialModel material;

  GLINTKIT_INLINE static int channels() { return 6; }

  template <class Source, class Real>
  GLINTKIT_INLINE void evaluate(const Source& source, Real* values) const {
    const Surface<Real> surface(material, source);
    const Directions<Real> d = read_directions(surface, source);
    const BrdfTerms<Real> terms = surface.terms(d, surface.energy(d.v));
    put(terms.rest, values);
    put(terms.gain, values + 3);
  }
};

/// The last pass, which joins them to the glint lobe's own grid for each channel.
struct ApplyTerms {
  GLINTKIT_INLINE static int channels() { return 3; }

  template <class Source, class Real>
  GLINTKIT_INLINE static void evaluate(const Source& source, Real* values) {
    put(read_vector<Real>(source, Field::rest) +
            read_vector<Real>(source, Field::gain) * read_vector<Real>(source, Field::ndf),
        values);
  }
};

}  // namespace glintkit
