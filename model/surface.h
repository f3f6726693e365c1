// A material at one place: a specular lobe over a diffuse base, with fuzz and a clear coat.
#pragma once

#include "model/coat.h"
#include "model/frame.h"
#include "model/material_model.h"

namespace glintkit {

/// The factors of energy compensation, which depend on the view alone.
template <class Real>
struct LobeEnergy {
  Vec3<Real> diffuse, specular;
};

template <class Real>
class Surface {
 public:
  template <class Source>
  GLINTKIT_INLINE Surface(const MaterialModel& model, const Source& source)
      : model_(model),
        base_{model.workflow,
              {model.distribution,
               model.masking,
               {width(source, Field::alpha_x), width(source, Field::alpha_y)}}},
        log_density_(number(source, Field::log_density)),
        relative_area_(number(source, Field::relative_area)),
        sparkle_tint_(number(source, Field::sparkle_tint)),
        fuzz_(color(source, Field::fuzz_color) * number(source, Field::fuzz)),
        fuzz_alpha_(width(source, Field::fuzz_alpha)),
        coat_(number(source, Field::coat)),
        coat_alpha_(width(source, Field::coat_alpha)),
        occlusion_(number(source, Field::occlusion)),
        has_tint_(is_used(source, Field::sparkle_tint)),
        has_fuzz_(is_used(source, Field::fuzz)),
        has_coat_(is_used(source, Field::coat)),
        has_normal_(source.has(Field::normal)),
        is_turned_(has_normal_ || is_used(source, Field::direction_deg)) {
    set_reflectance(source);
    set_frame(source);
  }

  /// NaN if a map's value is out of range, and else zero.
  GLINTKIT_INLINE Real taint() const { return taint_; }
  GLINTKIT_INLINE const BaseLayer<Real>& base() const { return base_; }
  GLINTKIT_INLINE const Microfacets<Real>& lobe() const { return base_.lobe; }
  GLINTKIT_INLINE Real relative_area() const { return relative_area_; }
  GLINTKIT_INLINE Vec2<Real> axis() const { return axis_; }
  GLINTKIT_INLINE bool has_tint() const { return has_tint_; }
  GLINTKIT_INLINE bool has_coat() const { return has_coat_; }
  GLINTKIT_INLINE Tints<Real> tints() const { return tints_of(base_.f0, sparkle_tint_); }
  GLINTKIT_INLINE Microfacets<Real> coat_lobe() const {
    return {Distribution::ggx, Masking::smith, {coat_alpha_, coat_alpha_}};
  }

  /// Between the tangent frame and that of the shading normal and the lobe's own axes.
  GLINTKIT_INLINE Vec3<Real> inside(const Vec3<Real>& w) const {
    return is_turned_ ? frame_.inside(w) : w;
  }
  GLINTKIT_INLINE Vec3<Real> outside(const Vec3<Real>& w) const {
    return is_turned_ ? frame_.outside(w) : w;
  }
  GLINTKIT_INLINE Vec2<Real> inside(const Vec2<Real>& slope) const {
    return turned(slope, axis_.x, axis_.y);
  }

  GLINTKIT_INLINE GlintPatch<Real> patch(const Vec2<Real>& uv,
                                         const Footprint<Real>& footprint) const {
    return {{model_.glint, base_.lobe.alpha, log_density_, relative_area_},
            model_.extras,
            uv,
            place_in_pyramid(model_.glint, footprint)};
  }

  /// `v` is a unit vector inside.
  GLINTKIT_INLINE LobeEnergy<Real> energy(const Vec3<Real>& v) const {
    const Vec3<Real> one = grey<Real>(1.0F);
    if (model_.albedo.entries == nullptr) {
      return {one, one};
    }
    const Albedo<Real> albedo =
        model_.albedo.at(base_.lobe.alpha, model_.glint.correlation, base_.as_shaded(v));
    const Vec3<Real> specular = one + base_.f0 * (1.0F / albedo.whole - 1.0F);
    const Vec3<Real> left =
        one - base_.fresnel(albedo.grazing) * specular * (albedo.whole * relative_area_);
    return {{max(left.x, 0.0F), max(left.y, 0.0F), max(left.z, 0.0F)}, specular};
  }

  /// `d` is inside.
  GLINTKIT_INLINE BrdfTerms<Real> terms(Directions<Real> d, const LobeEnergy<Real>& energy) const {
    Mask<Real> is_lit = d.l.z > 0.0F;
    if (has_normal_) {
      is_lit = is_lit && outside(d.l).z > 0.0F && outside(d.v).z > 0.0F;
    }
    d.v = base_.as_shaded(d.v);
    BrdfTerms<Real> terms = base_.terms(d, model_.albedo.entries != nullptr);
    terms = {terms.rest * energy.diffuse, terms.gain * energy.specular};
    if (has_fuzz_) {
      const Microfacets<Real> fuzz{Distribution::fuzz, model_.masking, {fuzz_alpha_, fuzz_alpha_}};
      terms.rest = terms.rest + fuzz_ * (fuzz.ndf(d) * fuzz.visibility(d));
    }
    if (has_coat_ || model_.coat_shading > 0) {
      const Real shading = model_.workflow == Workflow::paint ? Real(model_.coat_shading) : coat_;
      const Real passed = mix(Real(1.0F), coat_transmission(model_.coat_f0, d), shading);
      const Real coat = coat_ * coat_brdf(model_.coat_f0, coat_lobe().alpha, d);
      terms = {terms.rest * passed + in_lanes<Real>(model_.coat_color) * coat, terms.gain * passed};
    }
    const auto finished = [&](const Vec3<Real>& term) {
      return select(is_lit && d.v.z > 0.0F, term * occlusion_, grey<Real>(0.0F));
    };
    return {finished(terms.rest) + grey(taint_ + d.taint), finished(terms.gain)};
  }

 private:
  template <class Source>
  GLINTKIT_INLINE bool is_used(const Source& source, Field field) const {
    return source.has(field) || model_[field].value[0] != 0;
  }

  GLINTKIT_INLINE Real checked(const Setting& setting, Real value) {
    const Mask<Real> in_range = value >= setting.low && value <= setting.high;
    taint_ = select(in_range, taint_, as_float(0x7FC00000U));
    return select(in_range, value, setting.value[0]);
  }

  template <class Source>
  GLINTKIT_INLINE Real number(const Source& source, Field field) {
    const Setting& setting = model_[field];
    return source.has(field) ? checked(setting, read_number<Real>(source, field))
                             : Real(setting.value[0]);
  }

  template <class Source>
  GLINTKIT_INLINE Real width(const Source& source, Field field) {
    const Real given = number(source, field);
    return max(model_[field].is_root ? square(given) : given, alpha_floor);
  }

  template <class Source>
  GLINTKIT_INLINE Vec3<Real> color(const Source& source, Field field) {
    const Setting& setting = model_[field];
    if (!source.has(field)) {
      return {setting.value[0], setting.value[1], setting.value[2]};
    }
    const Vec3<Real> given = read_vector<Real>(source, field);
    return {checked(setting, given.x), checked(setting, given.y), checked(setting, given.z)};
  }

  template <class Source>
  GLINTKIT_INLINE void set_reflectance(const Source& source) {
    const Vec3<Real> base = color(source, Field::base_color);
    const Real metallic = number(source, Field::metallic);
    base_.diffuse = base * (1.0F - metallic);
    base_.f0 = grey(0.08F * number(source, Field::specular) * (1.0F - metallic)) + base * metallic;
    base_.f90 =
        grey(model_.workflow == Workflow::default_lit ? min(50.0F * base_.f0.y, 1.0F) : Real(1.0F));
    if (model_.workflow == Workflow::paint || model_.workflow == Workflow::lobe) {
      base_.f0 = color(source, Field::lobe_color);
    }
    if (model_.workflow == Workflow::paint || model_.distribution == Distribution::fuzz) {
      base_.f90 = base_.f0;
    }
  }

  template <class Source>
  GLINTKIT_INLINE void set_frame(const Source& source) {
    if (is_turned_) {
      const Vec3<Real> normal = color(source, Field::normal);
      taint_ = select(normal.z > 0.0F, taint_, as_float(0x7FC00000U));
      axis_ = on_unit_circle(number(source, Field::direction_deg) * (1 / 360.0F));
      frame_ = TangentFrame<Real>::about(normalize(normal)).along(axis_);
    }
  }

  const MaterialModel& model_;
  Real taint_ = 0.0F;
  BaseLayer<Real> base_;
  Real log_density_, relative_area_, sparkle_tint_;
  Vec3<Real> fuzz_;
  Real fuzz_alpha_, coat_, coat_alpha_, occlusion_;
  bool has_tint_, has_fuzz_, has_coat_, has_normal_, is_turned_;
  Vec2<Real> axis_{1.0F, 0.0F};
  TangentFrame<Real> frame_{};
};

}  // namespace glintkit
