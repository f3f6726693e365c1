// The glint lobe's parameters, and its definition for the host library.
#include "lobes/glint/glint.h"

#include "cpu/glint/schedule.h"
#include "host/materials/make_kernels.h"
#include "lobes/glint/lut/tables.h"

namespace glintkit {

using namespace detail;

namespace {

using P = GlintParameters;
// clang-format off
constexpr auto rows = std::to_array<ParameterRow<P>>({
  {std::array{&P::alpha_x, &P::alpha_y}, {"alpha", Field::alpha_x, 0, 1, trait::map | trait::width,
      "Beckmann widths along and across the direction"}},
  {&P::log_density, {"log_density", log_density_field, 0, 100, trait::map,
      "natural log of microfacets per unit UV area"}},
  {&P::relative_area, {"relative_area", relative_area_field, 0, 1, trait::map | trait::above_low,
      "share of cells that hold microfacets"}},
  {&P::max_anisotropy, {"max_anisotropy", Field::none, 1, 64, 0, "largest ratio of a footprint's axes"}},
  {&P::density_spread, {"density_spread", Field::none, 0, 16, 0, "standard deviation in LUT levels"}},
  {&P::seed, {"seed", Field::none, 0, 0xFFFFFFFF, 0, "32-bit offset to every cell's seed"}},
  {&P::correlation, {"correlation", Field::none, -0.999, 0.999, 0, "of the two slopes, -1 to 1"}},
  {&P::slope_kernel, {"slope_kernel", Field::none, 0, 16, 0, "the slope filter's size, in pixels"}},
  {&P::level_bias, {"level_bias", Field::none, 0, 8, 0, "pyramid levels added to a footprint's own"}},
  {&P::fade_footprint, {"fade_footprint", Field::none, 0, INFINITY, trait::above_low,
      "UV units beyond which glints fade"}},
});
// clang-format on

class GlintDefinition final : public LobeDefinition {
 public:
  GlintDefinition(const GlintParameters& given, Lut lut)
      : LobeDefinition(glint_kind(), values_of(given, rows)), given(given), lut(std::move(lut)) {}

  /// `pairs` is the LUT, where the model will be read.
  GlintModel model(const std::uint32_t* pairs) const {
    const auto single = [](double value) { return static_cast<float>(value); };
    GlintModel model{LutTables::of(lut).view_of(pairs),
                     alpha,
                     single(given.log_density),
                     single(given.density_spread),
                     single(given.relative_area),
                     single(given.max_anisotropy),
                     given.seed,
                     single(given.correlation)};
    model.unit_level += single(given.level_bias);
    const float fade_level = single(model.unit_level + std::log2(given.fade_footprint));
    model.last_level = clamp(std::ceil(fade_level), -1.0F, last_glint_level);
    return model;
  }

  std::unique_ptr<LobeKernels> kernels(Backend& backend, LobeUses uses) const override {
    const LutTables& tables = LutTables::of(lut);
    const GlintExtras extras{{uses.slope_filter ? backend.reachable(tables.mip_pairs()) : nullptr,
                              static_cast<float>(tables.last_mip())},
                             static_cast<float>(given.slope_kernel),
                             uses.sampler ? backend.reachable(tables.row_sums()) : nullptr};
    return make_kernels(backend, GlintNormals{model(backend.reachable(tables.pairs())), extras,
                                              tables.largest_cell_value()});
  }

  float slope_correlation() const override { return static_cast<float>(given.correlation); }

  GlintParameters given;
  Lut lut;
};

const GlintDefinition& definition_of(const Glint& glint) {
  return static_cast<const GlintDefinition&>(*glint.operator->());
}

}  // namespace

const LobeKind& detail::glint_kind() {
  static const LobeKind kind{.name = "glint",
                             .parameters = table_of(rows),
                             .make = [](const ParameterValues& values) -> Lobe {
                               return make_glint(values, default_lut());
                             },
                             .as_bare_lobe = takers::glint_lobe,
                             .core_seconds = 5e-8,
                             .can_diagnose = true,
                             .has_fast_list = true,
                             .shares_grid = true};
  return kind;
}

Glint detail::make_glint(const ParameterValues& values, Lut lut) {
  return Glint(struct_of(values, rows), std::move(lut));
}

GlintModel detail::model_on(const Glint& glint, const Device& device) {
  return definition_of(glint).model(
      choose_backend(device, 0)->reachable(LutTables::of(glint.lut()).pairs()));
}

Glint::Glint(const GlintParameters& parameters, Lut lut)
    : Lobe(std::make_shared<GlintDefinition>(parameters, std::move(lut))) {}

const GlintParameters& Glint::parameters() const { return definition_of(*this).given; }
const Lut& Glint::lut() const { return definition_of(*this).lut; }

GlintModel model_on_gpu(const Glint& glint, int gpu) {
  return model_on(glint, {Device::Kind::cuda, gpu});
}

}  // namespace glintkit
