// What can be asked of a material at each sample of a list.
//
// A job has `channels()`, and `evaluate(normals, source, values)`. `normals` is a
// NormalDistribution, and `source` a Source of fields.
#pragma once

#include "model/material/surface.h"

namespace glintkit::detail {

inline constexpr int most_channels = 6;

template <class Normals, class Real, class Source>
GLINTKIT_INLINE Directions<Real> read_directions(const Surface<Normals, Real>& surface,
                                                 const Source& source) {
  return directions(surface.inside(read_vector<Real>(source, Field::light)),
                    surface.inside(read_vector<Real>(source, Field::view)));
}

template <class Normals, class Real, class Source>
GLINTKIT_INLINE auto read_patch(const Surface<Normals, Real>& surface, const Source& source) {
  if constexpr (Normals::has_glints) {
    return surface.patch(read_pair<Real>(source, Field::uv),
                         read_matrix<Real>(source, Field::footprint));
  } else {
    return surface.patch({}, {});
  }
}

/// The three quantities that need D, which an earlier pass may have found.
template <bool IsNdfGiven>
struct Reflect {
  static constexpr bool needs_glints = IsNdfGiven;
  MaterialModel material;
  Reflection quantity;
  bool is_rgb;

  GLINTKIT_INLINE int channels() const { return is_rgb ? 3 : 1; }

  template <class Normals, class Source, class Real>
  GLINTKIT_INLINE void evaluate(const Normals& normals, const Source& source, Real* values) const {
    const Surface<Normals, Real> surface(normals, material, source);
    const Directions<Real> d = read_directions(surface, source);
    HuedNdf<Real> ndf{0.0F, {0.0F, 0.0F}};
    if constexpr (IsNdfGiven) {
      ndf.plain = read_number<Real>(source, Field::ndf);
    } else {
      const auto patch = read_patch(surface, source);
      Footprint<Real> spread{};
      const bool is_filtered = source.has(Field::slope_footprint);
      if (is_filtered) {
        spread = read_matrix<Real>(source, Field::slope_footprint);
        spread = {surface.inside(spread.dx), surface.inside(spread.dy)};
      }
      ndf = patch.ndf(d, {surface.has_tint(), is_filtered ? &spread : nullptr});
      if (quantity == Reflection::pdf) {  // the zero vector stands for no sample
        Real pdf = patch.pdf(patch.sampler(), d, ndf.plain);
        if (material.workflow != Workflow::lobe) {
          pdf = surface.mixture(d.v).pdf(d, pdf);
        }
        ndf.plain = select(dot(d.l, d.l) > 0.5F, pdf, 0.0F) + patch.taint();
      }
    }
    if (quantity == Reflection::brdf) {
      put(surface.terms(d, surface.energy(d.v))
              .brdf(IsNdfGiven ? grey(ndf.plain) : surface.rgb(ndf)),
          values);
    } else {
      values[0] = ndf.plain + surface.taint() + d.taint;
    }
  }
};

/// A bare lobe has a job of its own, which need not find any colour.
template <bool IsBareLobe>
struct DrawLight {
  MaterialModel material;
  int random_count;

  GLINTKIT_INLINE static int channels() { return 3; }

  template <class Normals, class Source, class Real>
  GLINTKIT_INLINE void evaluate(const Normals& normals, const Source& source, Real* values) const {
    const Surface<Normals, Real> surface(normals, material, source);
    const auto patch = read_patch(surface, source);
    const Vec3<Real> view = read_vector<Real>(source, Field::view);
    const Vec3<Real> v = surface.inside(normalize(view));
    Real given[3] = {0.0F, 0.0F, 0.0F};
    random_count == 3 ? source.read(Field::random, given, 3) : source.read(Field::random, given, 2);
    Real bad = surface.taint() + taint(view) + patch.taint();
    for (Real& number : given) {
      bad = select(number >= 0.0F && number <= 1.0F, bad, not_a_number);
      number = clamp(number, 0.0F, 0.99999994F);
    }
    const Vec3<Real> random{given[0], given[1], given[2]};
    const Vec3<Real> light = IsBareLobe ? patch.sample(patch.sampler(), v, random)
                                        : surface.mixture(v).sample(patch, v, random);
    put(select(v.z > 0.0F, surface.outside(light), grey<Real>(0.0F)) + grey(bad), values);
  }
};

/// G1 if `samples` is 0, and otherwise the split albedo from that many.
struct MeasureView {
  MaterialModel material;
  int samples;

  GLINTKIT_INLINE int channels() const { return samples > 0 ? 2 : 1; }

  template <class Normals, class Source, class Real>
  GLINTKIT_INLINE void evaluate(const Normals& normals, const Source& source, Real* values) const {
    const Surface<Normals, Real> surface(normals, material, source);
    const Vec3<Real> view = read_vector<Real>(source, Field::view);
    const Vec3<Real> v = surface.inside(normalize(view));
    const Vec2<Real> found = samples > 0
                                 ? surface.mean_lobe().split_albedo(v, samples) * surface.coverage()
                                 : Vec2<Real>{surface.mean_lobe().g1(v), 0.0F};
    const Real bad = surface.taint() + taint(view);
    values[0] = found.x + bad;
    values[1] = found.y + bad;
  }
};

/// For a distribution that has `diagnose`.
struct Diagnose {
  static constexpr bool needs_glints = true;

  GLINTKIT_INLINE static int channels() { return 5; }

  template <class Normals, class Source, class Real>
  GLINTKIT_INLINE static void evaluate(const Normals& normals, const Source& source, Real* values) {
    if constexpr (requires { normals.diagnose(Vec2<Real>{}, Footprint<Real>{}, values); }) {
      normals.diagnose(read_pair<Real>(source, Field::uv),
                       read_matrix<Real>(source, Field::footprint), values);
    }
  }
};

/// The first pass of a glint material's grid: its BrdfTerms, for each light and view.
struct FindTerms {
  static constexpr bool needs_glints = true;
  MaterialModel material;

  GLINTKIT_INLINE static int channels() { return 6; }

  template <class Normals, class Source, class Real>
  GLINTKIT_INLINE void evaluate(const Normals& normals, const Source& source, Real* values) const {
    const Surface<Normals, Real> surface(normals, material, source);
    const Directions<Real> d = read_directions(surface, source);
    const BrdfTerms<Real> terms = surface.terms(d, surface.energy(d.v));
    put(terms.other_lobes, values);
    put(terms.ndf_weight, values + 3);
  }
};

/// The last pass, which joins them to the glint lobe's own grid for each channel.
struct ApplyTerms {
  static constexpr bool needs_glints = true;

  GLINTKIT_INLINE static int channels() { return 3; }

  template <class Normals, class Source, class Real>
  GLINTKIT_INLINE static void evaluate(const Normals& /*normals*/, const Source& source,
                                       Real* values) {
    const BrdfTerms<Real> terms{read_vector<Real>(source, Field::other_lobes),
                                read_vector<Real>(source, Field::ndf_weight)};
    put(terms.brdf(read_vector<Real>(source, Field::ndf)), values);
  }
};

}  // namespace glintkit::detail
