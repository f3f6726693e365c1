// What each folder of lobes/ gives the host library.
#pragma once

#include "host/materials/parameter_table.h"
#include "host/runtime/plan.h"

namespace glintkit::detail {

/// What holds for a distribution of normals whatever its parameters.
struct LobeKind {
  const char* name;
  ParameterTable parameters;  // the first is `alpha`
  Lobe (*make)(const ParameterValues& values);
  unsigned as_bare_lobe;  // one of `takers`. A glint lobe has glints, and V-cavity masking.
  double core_seconds;    // about what a sample of a list costs one core
  int random_count = 3;   // the numbers that its sampler needs; 0 if callers cannot have it
  bool can_diagnose = false;
  /// On a GPU, its `run_list` is so fast that a material is worth a second pass.
  bool has_fast_list = false;
  /// Its `run_grid` shares work, and takes any GridLook.
  bool shares_grid = false;

  bool has_glints() const { return as_bare_lobe == takers::glint_lobe; }
};

std::vector<const LobeKind*> lobe_kinds();
const LobeKind& smooth_kind(Distribution distribution);

/// Throws, with the names, if there is none by this one.
const LobeKind& lobe_kind(const std::string& name);

/// What a job will ask of a distribution, which may need more tables for it.
struct LobeUses {
  bool slope_filter = false, sampler = false;
};

/// What a Lobe holds.
class LobeDefinition {
 public:
  /// Checks the values against the kind's table.
  LobeDefinition(const LobeKind& kind, ParameterValues values);
  virtual ~LobeDefinition() = default;

  virtual std::unique_ptr<LobeKernels> kernels(Backend& backend, LobeUses uses = {}) const = 0;

  /// A faster way to the BRDF of a material that is only this base layer, if there is one.
  virtual Plan::Work bare_material(const BaseLayer<float>& /*base*/,
                                   const SampleList& /*list*/) const {
    return {};
  }
  virtual float slope_correlation() const { return 0; }

  const LobeKind& kind;
  const ParameterValues values;
  const Alpha alpha;  // raised to `alpha_floor`
};

/// A grid's arrays, checked, as a Plan that has no work yet.
std::pair<Plan, GridAxes> check_grid(const LobeKind& kind, const GlintArrays& arrays);

}  // namespace glintkit::detail
