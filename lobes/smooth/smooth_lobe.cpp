// The smooth lobes' definitions for the host library.
#include <glintkit/smooth_lobe.h>

#include "cpu/smooth/schedule.h"
#include "cuda/smooth/schedule.h"
#include "host/materials/lobe_definition.h"
#include "host/materials/make_kernels.h"
#include "lobes/smooth/distribution.h"

namespace glintkit {

using namespace detail;

namespace {

using P = MaterialParameters;
constexpr ParameterSpec alpha_spec{
    "alpha", Field::alpha_x, 0, 1, trait::map | trait::width, "the lobe's width"};
constexpr std::array anisotropic{ParameterRow<P>{std::array{&P::alpha_x, &P::alpha_y}, alpha_spec}};
constexpr std::array isotropic{ParameterRow<P>{&P::alpha_x, alpha_spec}};

Plan::Work bare_work(const AnySmoothModel& model, const SampleList& list) {
  return [=](Backend& backend, const OutputView& out) {
    if constexpr (cuda::is_built) {
      if (backend.memory() != host_memory) {
        cuda::run_bare(backend, model, list, out);
        return;
      }
    }
    const cpu::BareSamples task{model, list, out};
    cpu::run_task(task, list.count, task.grain());
  };
}

template <template <class> class Slopes>
class SmoothDefinition final : public LobeDefinition {
 public:
  using LobeDefinition::LobeDefinition;

  std::unique_ptr<LobeKernels> kernels(Backend& backend, LobeUses /*uses*/) const override {
    return make_kernels(backend, SmoothNormals<Slopes>{alpha});
  }

  Plan::Work bare_material(const BaseLayer<float>& base, const SampleList& list) const override {
    if (!std::is_same_v<Slopes<float>, Ggx> || base.masking != own_masking(base.workflow)) {
      return {};
    }
    return base.workflow == Workflow::default_lit
               ? bare_work(BareModel<Workflow::default_lit>{{alpha}, base}, list)
           : base.workflow == Workflow::cook_torrance
               ? bare_work(BareModel<Workflow::cook_torrance>{{alpha}, base}, list)
               : Plan::Work();
  }
};

template <template <class> class Slopes, Distribution Which, const auto& Rows>
Lobe make(const ParameterValues& values) {
  return Lobe(std::make_shared<SmoothDefinition<Slopes>>(smooth_kind(Which),
                                                         values_of(struct_of(values, Rows), Rows)));
}

/// The CPU computes a smooth lobe faster than the bus moves it, so a GPU would save no time.
constexpr double core_seconds = 0;

Evaluation evaluation(const Lobe& lobe, const std::vector<double>& color, Quantity quantity,
                      const SampleList& list, Shape shape) {
  const auto f0 = [&](int c) {
    return quantity == Quantity::brdf ? static_cast<float>(color[c]) : 1;
  };
  const auto with = [&]<class Slopes>(const Slopes& slopes) -> AnySmoothModel {
    if (quantity == Quantity::brdf && color.size() == 3) {
      shape.push_back(3);
      return SmoothModel<Slopes, 3>{slopes, quantity, {f0(0), f0(1), f0(2)}};
    }
    return SmoothModel<Slopes, 1>{slopes, quantity, {f0(0)}};
  };
  const bool is_ggx = &lobe->kind == &smooth_kind(Distribution::ggx);
  const AnySmoothModel model = is_ggx ? with(Ggx{lobe->alpha}) : with(Beckmann{lobe->alpha});
  return Plan{std::move(shape), {list}, core_seconds, bare_work(model, list)};
}

}  // namespace

const LobeKind& detail::smooth_kind(Distribution distribution) {
  using enum Distribution;
  // GGX has no V-cavity whose side a third random number would pick.
  static const LobeKind kinds[] = {
      {"ggx", table_of(anisotropic), make<GgxOf, ggx, anisotropic>, takers::smooth_lobe,
       core_seconds, 2},
      {"beckmann", table_of(anisotropic), make<BeckmannOf, beckmann, anisotropic>,
       takers::smooth_lobe, core_seconds, 3},
      {"fuzz", table_of(isotropic), make<FuzzOf, fuzz, isotropic>, takers::fuzz_lobe, core_seconds,
       0}};
  return kinds[static_cast<int>(distribution)];
}

SmoothLobe::SmoothLobe(Distribution distribution, double alpha_x, double alpha_y,
                       std::vector<double> f0)
    : lobe_(smooth_kind(distribution).make({{"alpha", {alpha_x, alpha_y}}})), f0_(std::move(f0)) {
  require(distribution != Distribution::fuzz, "fuzz is a Material with the workflow `lobe`");
  require(f0_.size() == 1 || f0_.size() == 3, "f0 has ", f0_.size(), " values, but needs 1 or 3");
  for (const double value : f0_) {
    check_material_parameter("f0", value);
  }
}

Evaluation SmoothLobe::list(Quantity quantity, const ArrayView& light,
                            const ArrayView& view) const {
  const Argument arguments[] = {{"light", &light, {3}}, {"view", &view, {3}}};
  return evaluation(lobe_, f0_, quantity, sample_list(arguments), broadcast_shape(arguments));
}

Evaluation SmoothLobe::grid(Quantity quantity, ArrayView lights, const ArrayView& views) const {
  const Argument arguments[] = {{"lights", &lights, {3}}, {"views", &views, {3}}};
  const Shape light_axes = broadcast_shape({arguments, 1});
  const Shape view_axes = broadcast_shape({arguments + 1, 1});
  lights.shape.insert(lights.shape.end() - 1, view_axes.size(), 1);
  lights.strides.insert(lights.strides.end() - 1, view_axes.size(), 0);
  return evaluation(lobe_, f0_, quantity, sample_list(arguments),
                    {element_count(light_axes), element_count(view_axes)});
}

}  // namespace glintkit
