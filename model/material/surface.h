// A material at one sample: its parameters are read, and give its layers, its frame and its lobe.
#pragma once

#include "model/material/fields.h"
#include "model/material/layers.h"
#include "model/math/frame.h"

namespace glintkit::detail {

template <class Real, class Source>
GLINTKIT_INLINE BaseLayer<Real> read_base(ParameterReader<Real, Source>& read) {
  const MaterialModel& model = read.model;
  const Vec3<Real> color = read.vector(Field::base_color);
  const Real metallic = read.number(Field::metallic);
  BaseLayer<Real> base{model.workflow, model.masking, color * (1.0F - metallic)};
  if (model.workflow == Workflow::paint) {
    base.f0 = read.vector(Field::flake_color);
  } else if (model.workflow == Workflow::lobe) {
    base.f0 = read.vector(Field::lobe_color);
  } else {
    base.f0 = grey(0.08F * read.number(Field::specular) * (1.0F - metallic)) + color * metallic;
  }
  const bool is_default_lit = model.workflow == Workflow::default_lit;
  base.f90 = model.has_fresnel ? grey(is_default_lit ? min(50.0F * base.f0.y, 1.0F) : Real(1.0F))
                               : base.f0;
  return base;
}

template <class Real, class Source>
GLINTKIT_INLINE Layers<Real> read_layers(ParameterReader<Real, Source>& read) {
  // A paint's coat shades by a parameter of its own, and any other by its weight.
  const bool is_paint = read.model.workflow == Workflow::paint;
  const Real coat = read.number(Field::coat);
  const float shading = read.constant(Field::coat_shading);
  const bool has_coat = read.is_used(Field::coat);
  return {read_base(read),
          {coat, is_paint ? Real(shading) : coat, read.width(Field::coat_alpha), read.model.coat_f0,
           read.model[Field::coat_color].vector(), has_coat, is_paint ? shading > 0 : has_coat},
          read.vector(Field::fuzz_color) * read.number(Field::fuzz),
          read.width(Field::fuzz_alpha),
          read.is_used(Field::fuzz)};
}

/// `Normals` is a NormalDistribution. "Inside" is the frame of the shading normal and of the lobe's
/// own axes, and "outside" the caller's tangent frame.
template <class Normals, class Real>
class Surface {
 public:
  template <class Source>
  GLINTKIT_INLINE Surface(const Normals& normals, const MaterialModel& model, const Source& source)
      : Surface(normals, ParameterReader<Real, Source>{model, source}) {}

  /// NaN if a map's value is out of range, and else zero.
  GLINTKIT_INLINE Real taint() const { return taint_; }
  GLINTKIT_INLINE const Coat<Real>& coat() const { return layers_.coat; }
  GLINTKIT_INLINE Real coverage() const { return lobe_.coverage(); }
  GLINTKIT_INLINE bool has_tint() const { return has_tint_; }

  /// The specular lobe, with its sparkle averaged out.
  GLINTKIT_INLINE auto mean_lobe() const {
    return Microfacets<decltype(lobe_.mean()), Real>{lobe_.mean(), layers_.base.masking};
  }
  GLINTKIT_INLINE auto patch(const Vec2<Real>& uv, const Footprint<Real>& footprint) const {
    return lobe_.patch(uv, footprint);
  }

  /// D in each colour channel.
  GLINTKIT_INLINE Vec3<Real> rgb(const HuedNdf<Real>& ndf) const {
    return Normals::has_glints ? ndf.rgb(tints_of(layers_.base.f0, sparkle_tint_))
                               : grey(ndf.plain);
  }

  GLINTKIT_INLINE Vec3<Real> inside(const Vec3<Real>& w) const {
    return is_turned_ ? frame_.inside(w) : w;
  }
  GLINTKIT_INLINE Vec3<Real> outside(const Vec3<Real>& w) const {
    return is_turned_ ? frame_.outside(w) : w;
  }
  GLINTKIT_INLINE Vec2<Real> inside(const Vec2<Real>& slope) const {
    return turned(slope, axis_.x, axis_.y);
  }

  /// `v` is a unit vector inside.
  GLINTKIT_INLINE LobeEnergy<Real> energy(const Vec3<Real>& v) const {
    if (albedo_.entries == nullptr) {
      return {};
    }
    const BaseLayer<Real>& base = layers_.base;
    const Albedo<Real> albedo = albedo_.at(lobe_.mean().alpha, base.as_shaded(v));
    const Vec3<Real> one = grey<Real>(1.0F);
    const Vec3<Real> specular = one + base.f0 * (1.0F / albedo.whole - 1.0F);
    const Vec3<Real> left =
        one - base.fresnel(albedo.grazing) * specular * (albedo.whole * coverage());
    return {true, {max(left.x, 0.0F), max(left.y, 0.0F), max(left.z, 0.0F)}, specular};
  }

  /// `d` is inside.
  GLINTKIT_INLINE BrdfTerms<Real> terms(Directions<Real> d, const LobeEnergy<Real>& energy) const {
    Mask<Real> is_lit = d.l.z > 0.0F;
    if (has_normal_) {
      is_lit = is_lit && outside(d.l).z > 0.0F && outside(d.v).z > 0.0F;
    }
    d.v = layers_.base.as_shaded(d.v);
    const BrdfTerms<Real> terms = layers_.terms(d, mean_lobe().visibility(d), energy);
    const auto finished = [&](const Vec3<Real>& term) {
      return select(is_lit && d.v.z > 0.0F, term * occlusion_, grey<Real>(0.0F));
    };
    return {finished(terms.other_lobes) + grey(taint_ + d.taint), finished(terms.ndf_weight)};
  }

 private:
  template <class Reader>
  GLINTKIT_INLINE Surface(const Normals& normals, Reader read)
      : albedo_(read.model.albedo),
        lobe_(normals.at(AlphaOf<Real>{read.width(Field::alpha_x), read.width(Field::alpha_y)},
                         read)),
        layers_(read_layers(read)),
        sparkle_tint_(read.number(Field::sparkle_tint)),
        occlusion_(read.number(Field::occlusion)),
        has_tint_(read.is_used(Field::sparkle_tint)),
        has_normal_(read.source.has(Field::normal)),
        is_turned_(has_normal_ || read.is_used(Field::direction_deg)) {
    static_assert(NormalDistribution<Normals, Real, Reader>);
    if (is_turned_) {
      const Vec3<Real> normal = read.vector(Field::normal);
      read.taint = select(normal.z > 0.0F, read.taint, not_a_number);
      axis_ = on_unit_circle(read.number(Field::direction_deg) * (1 / 360.0F));
      frame_ = TangentFrame<Real>::about(normalize(normal)).along(axis_);
    }
    taint_ = read.taint;
  }

  const AlbedoTable& albedo_;
  typename Normals::template Local<Real> lobe_;
  Layers<Real> layers_;
  Real sparkle_tint_, occlusion_, taint_;
  bool has_tint_, has_normal_, is_turned_;
  Vec2<Real> axis_{1.0F, 0.0F};
  TangentFrame<Real> frame_{};
};

}  // namespace glintkit::detail
