// A material's calls that need no D at a given light.
#include "host/materials/call.h"

namespace glintkit {

using namespace detail;
using namespace input;

namespace {

Evaluation run(const Material& material, const Call& call, const SampleJob& job,
               double core_seconds, LobeUses uses = {}) {
  const Operation operation{job, call.fields, core_seconds};
  return call.evaluation(
      operation.channels(), core_seconds, [=](Backend& backend, const OutputView& out) {
        // Half results saturate as if nothing were negative.
        require(out.precision == Precision::float32, "this call's result must be float32");
        material->lobe->kernels(backend, uses)->operate(operation, call.list, out);
      });
}

}  // namespace

Evaluation Material::sample(const NamedArrays& arrays) const {
  const int needed = checked_random_count(*this);
  const auto random = arrays.find("random");
  const bool has_no_more = random != arrays.end() && !random->second.shape.empty() &&
                           random->second.shape.back() == needed;
  const int count = has_no_more ? needed : 3;
  const Call call(
      *this,
      {uv(has_glints()), footprint(has_glints()), view(), {"random", Field::random, {count}}},
      arrays);
  const SampleJob job = call.model.workflow == Workflow::lobe
                            ? SampleJob(DrawLight<true>{call.model, count})
                            : SampleJob(DrawLight<false>{call.model, count});
  return run(*this, call, job, core_seconds_of(*this) + definition_->lobe->kind.core_seconds,
             {.sampler = true});
}

Evaluation Material::g1(const NamedArrays& arrays) const {
  require(definition_->lobe->kind.as_bare_lobe == takers::smooth_lobe &&
              definition_->model.masking != Masking::v_cavity,
          "this lobe's masking depends on more than one direction");
  const Call call(*this, {view()}, arrays);
  return run(*this, call, MeasureView{call.model, 0}, layers_core_seconds);
}

Evaluation Material::split_albedo(const NamedArrays& arrays, int samples) const {
  checked_random_count(*this);
  require(definition_->lobe->slope_correlation() == 0,
          "the albedo of correlated slopes is that of a turned anisotropic lobe; ask for that");
  in_range("samples", samples, 1, 1 << 20);
  const Call call(*this, {view()}, arrays);
  return run(*this, call, MeasureView{call.model, samples}, 4e-9 * samples);
}

Evaluation Material::diagnose(const NamedArrays& arrays) const {
  require(definition_->lobe->kind.can_diagnose, "only a Glint has cells to diagnose");
  return run(*this, Call(*this, {uv(true), footprint(true)}, arrays), Diagnose{},
             core_seconds_of(*this) / 4);
}

}  // namespace glintkit
