// The flakes lobe's parameters, and its definition for the host library.
#include "cpu/flakes/schedule.h"
#include "host/materials/lobe_definition.h"
#include "host/materials/make_kernels.h"
#include "lobes/flakes/make_population.h"

namespace glintkit {

using namespace detail;

namespace {

using P = FlakesParameters;
// clang-format off
constexpr auto rows = std::to_array<ParameterRow<P>>({
  {std::array{&P::alpha_x, &P::alpha_y}, {"alpha", Field::alpha_x, 0, 1, trait::map | trait::width,
      "widths of the slopes, along and across the direction"}},
  {&P::density, {"density", density_field, 0, 1e20, trait::map | trait::above_low,
      "flakes per unit UV area"}},
  {&P::tail, {"tail", tail_field, 0, 2, trait::map | trait::shapes_mean,
      "of the slopes: 0 is Beckmann, and 1 is GGX"}},
  {&P::size_spread, {"size_spread", Field::none, 0, 5, 0, "the sizes' coefficient of variation"}},
  {&P::glint_angle_deg, {"glint_angle_deg", glint_angle_field, 0.05, 30, trait::map,
      "how far the half vector can be from a flake's normal and still light it"}},
  {&P::diameter, {"diameter", diameter_field, 0, 100, trait::map,
      "of the mean flake, in UV units; 0 is a point"}},
  {&P::shape, {"shape", Field::none, 0, 2, 0, "a flake's outline in a close-up",
      Reach::normals, takers::all, "round hexagonal irregular"}},
  {&P::sparkle, {"sparkle", sparkle_field, 0, 1, trait::map,
      "share of the lobe that comes from distinct flakes"}},
  {&P::seed, {"seed", Field::none, 0, 0xFFFFFFFF, 0, "any two give unrelated patterns"}},
  {&P::light_radius_deg, {"light_radius_deg", light_radius_field, 0, 90, trait::map,
      "a light's angular radius; a render adds each lamp's own"}},
  {&P::uv_size_mm, {"uv_size_mm", Field::none, 1e-6, INFINITY, trait::above_low,
      "the length of one UV unit, if it is known"}},
});
// clang-format on

class FlakesDefinition final : public LobeDefinition {
 public:
  explicit FlakesDefinition(const FlakesParameters& given);

  std::unique_ptr<LobeKernels> kernels(Backend& backend, LobeUses /*uses*/) const override {
    return make_kernels(backend, FlakesNormals{model});
  }

  FlakesParameters given;
  FlakesModel model;
};

const FlakesDefinition& definition_of(const Flakes& flakes) {
  return static_cast<const FlakesDefinition&>(*flakes.operator->());
}

}  // namespace

namespace detail {

const LobeKind& flakes_kind() {
  static const LobeKind kind{
      .name = "flakes",
      .parameters = table_of(rows),
      .make = [](const ParameterValues& values) -> Lobe { return Flakes(struct_of(values, rows)); },
      .as_bare_lobe = takers::glint_lobe,
      .core_seconds = 2e-8,
      .shares_grid = true};
  return kind;
}

}  // namespace detail

FlakesDefinition::FlakesDefinition(const FlakesParameters& given)
    : LobeDefinition(flakes_kind(), values_of(given, rows)),
      given(given),
      model{make_population(given.size_spread, static_cast<FlakeShape>(given.shape), given.seed),
            {alpha, static_cast<float>(given.tail)},
            static_cast<float>(given.density),
            static_cast<float>(given.diameter),
            static_cast<float>(given.sparkle),
            square(static_cast<float>(given.glint_angle_deg)) +
                FlakesModel::angle2_of_light(static_cast<float>(given.light_radius_deg))} {}

Flakes::Flakes(const FlakesParameters& parameters)
    : Lobe(std::make_shared<FlakesDefinition>(parameters)) {}

const FlakesParameters& Flakes::parameters() const { return definition_of(*this).given; }

FlakesModel model_on_gpu(const Flakes& flakes) { return definition_of(flakes).model; }

}  // namespace glintkit
