// A material's calls that need no D at a given light.
#include "host/material_call.h"

namespace glintkit {

namespace {

using namespace calls;

/// `make_job` takes the model, once its tables are where the back end reads them.
template <class MakeJob>
Evaluation measure(const Material& material, const Call& call, Needs needs, double core_seconds,
                   MakeJob make_job) {
  const int channels = Operation{make_job(call.model)}.channels();
  return call.evaluation(channels, core_seconds, [=](Backend& backend, const Output& out) {
    // Half results saturate as if nothing were negative.
    require(out.precision == Precision::float32, "this call's result must be float32");
    backend.evaluate(
        {make_job(material.resident(call.model, backend, needs)), call.fields, core_seconds},
        call.list, out);
  });
}

}  // namespace

Evaluation Material::sample(const NamedArrays& arrays) const {
  require(model_.distribution != Distribution::fuzz, "fuzz has no sampler");
  // GGX has no V-cavity whose side the third number would pick.
  const auto random = arrays.find("random");
  const bool has_two = model_.distribution == Distribution::ggx && random != arrays.end() &&
                       !random->second.shape.empty() && random->second.shape.back() == 2;
  const int count = has_two ? 2 : 3;
  const Call call(
      *this,
      {uv(has_glints()), footprint(has_glints()), view(), {"random", Field::random, {count}}},
      arrays);
  if (has_glints()) {
    return measure(*this, call, {.row_sums = true}, 2 * glint_core_seconds,
                   [=](const MaterialModel& model) { return DrawLight<true>{model, count}; });
  }
  return measure(*this, call, {}, smooth_core_seconds,
                 [=](const MaterialModel& model) { return DrawLight<false>{model, count}; });
}

Evaluation Material::g1(const NamedArrays& arrays) const {
  require(model_.distribution != Distribution::fuzz && model_.masking != Masking::v_cavity,
          "this lobe's masking depends on more than one direction");
  return measure(*this, {*this, {view()}, arrays}, {}, smooth_core_seconds,
                 [](const MaterialModel& model) { return MeasureView{model, 0}; });
}

Evaluation Material::split_albedo(const NamedArrays& arrays, int samples) const {
  require(model_.distribution != Distribution::fuzz, "fuzz has no sampler");
  require(model_.glint.correlation == 0,
          "the albedo of correlated slopes is that of a turned anisotropic lobe; ask for that");
  in_range("samples", samples, 1, 1 << 20);
  return measure(*this, Call(*this, {view()}, arrays), {}, 4e-9 * samples,
                 [=](const MaterialModel& model) { return MeasureView{model, samples}; });
}

Evaluation Material::diagnose(const NamedArrays& arrays) const {
  require(has_glints(), "only glints have cells to diagnose");
  return measure(*this, Call(*this, {uv(true), footprint(true)}, arrays), {},
                 glint_core_seconds / 4,
                 [](const MaterialModel& model) { return Diagnose{model.glint}; });
}

}  // namespace glintkit
