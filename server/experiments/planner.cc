#include "server/experiments/planner.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/model/fingerprint.h"
#include "engine/model/script/script_model.h"
#include "engine/random/site_key.h"
#include "proto/infinities.h"
#include "proto/status_macros.h"
#include "server/base/server_limits.h"
#include "server/convert/clock.h"
#include "server/convert/diagnostic_text.h"
#include "server/convert/diagnostics.h"
#include "server/convert/spec_from_proto.h"
#include "server/experiments/external_models.h"
#include "server/experiments/model_sources.h"

namespace manyrun::server {
namespace {

// Raise this when internal::Task or internal::TaskOutcomes, or the columns of a block, change.
constexpr uint64_t kClusterProtocol = 2;

// Whether `scenario` names a point that the study could not have run. Replaying one runs the model
// with parameters of the caller's own choosing.
bool IsBeyondStudy(const StudyPlan& study, const std::string& scenario) {
  if (!study.space || study.plan->FindScenario(scenario).ok()) return false;
  const std::optional<search::Point> point = study.space->PointNamed(scenario);
  const auto is_within = [](const Space::Axis& axis, double number) {
    const search::Variable& range = axis.range;
    if (number == axis.present) return true;
    return range.choices.empty() ? number >= range.low && number <= range.high
                                 : std::ranges::binary_search(range.choices, number);
  };
  return point && !std::ranges::equal(study.space->axes(), *point, is_within);
}

// Puts the errors in `rejection`. The status repeats the first, for callers that read nothing else.
absl::Status Reject(const v1::ExperimentSpec& spec, std::span<const Diagnostic> errors,
                    v1::Rejection* rejection) {
  for (const Diagnostic& error : errors) {
    if (rejection != nullptr) *rejection->add_diagnostics() = DiagnosticToProto(error, spec);
  }
  const Diagnostic& first = errors.front();
  std::string text = ModuleFileName(spec, first.span.file);
  if (text.empty()) text = spec.model_name().empty() ? "model" : spec.model_name();
  if (first.span.line > 0) absl::StrAppend(&text, ":", first.span.line);
  if (first.span.column > 0) absl::StrAppend(&text, ":", first.span.column);
  absl::StrAppend(&text, ": ", first.message);
  if (!first.hint.empty()) absl::StrAppend(&text, " (", first.hint, ")");
  if (errors.size() > 1) absl::StrAppend(&text, "; and ", errors.size() - 1, " more");
  return absl::InvalidArgumentError(text);
}

absl::Status NoSuchNativeModel(const std::string& name, std::span<const PluginModel> models) {
  std::vector<std::string> names;
  for (const PluginModel& model : models) names.push_back(model.name);
  return absl::InvalidArgumentError(absl::StrCat(
      "native: there is no C++ model called '", name, "'; ",
      names.empty() ? "the service was started without a plugin (--plugin FILE.so)"
                    : "the plugins have " + absl::StrJoin(names, ", ") + DidYouMean(name, names)));
}

bool GiveSameOutcomes(const v1::Provenance& a, const v1::Provenance& b) {
  return a.fingerprint() == b.fingerprint() && a.plugin_hash() == b.plugin_hash();
}

std::string DescribeBuild(const v1::Provenance& build, const v1::Provenance& other) {
  std::string text =
      absl::StrCat("manyrun ", build.version(), " (fingerprint ", build.fingerprint());
  if (build.plugin_hash() != other.plugin_hash()) {
    text += build.plugin_hash().empty() ? ", without the plugin"
                                        : ", plugin " + build.plugin_hash().substr(0, 12);
  }
  return text + ")";
}

// Names the language features whose behaviour differs between the builds. Empty if they differ in
// anything other than revisions that this build knows.
std::string WhatWasRevised(const v1::Provenance& a, const v1::Provenance& b) {
  const Revisions differing = a.fingerprint() ^ b.fingerprint();
  if (differing == 0 || (differing & ~kAllRevisions) != 0) return "";
  std::vector<std::string> features;
  for (size_t bit = 0; bit < std::size(kRevisedFeatures); ++bit) {
    if ((differing >> bit & 1) != 0) features.emplace_back(kRevisedFeatures[bit]);
  }
  return " to a model that depends on " + absl::StrJoin(features, " and ");
}

}  // namespace

absl::StatusOr<std::shared_ptr<const PlannedSpec>> Planner::Prepare(v1::ExperimentSpec spec,
                                                                    CallContext& call,
                                                                    v1::Rejection* rejection,
                                                                    Purpose purpose) const {
  const MemoryGuard::Registration memory_registration = memory_.Register(call);
  MANYRUN_LET(model, LoadModel(spec, rejection, purpose));
  MANYRUN_RETURN_IF_ERROR(ResolveDurations(model->clock(), spec));
  MANYRUN_LET(engine_spec, SpecFromProto(spec, model->parameters(), model->clock()));
  engine_spec.design_limits.scenarios = limits_.max_scenarios;

  Diagnostic refusal;
  auto plan = MakePlan(std::move(engine_spec), model, executor_, call.abandoned(), &refusal);
  MANYRUN_RETURN_IF_ERROR(call.reason());
  if (!refusal.message.empty()) return Reject(spec, {&refusal, 1}, rejection);
  if (!plan.ok()) return plan.status();
  MANYRUN_LET(study, MakeStudyPlan(*plan));
  SpellOutInfinities(spec);  // Results include the spec, and must be printable as JSON.
  v1::Provenance build = Build(spec, FingerprintOf(model->revisions()));
  return std::make_shared<PlannedSpec>(
      PlannedSpec{std::move(spec), *std::move(plan), std::move(build), std::move(study)});
}

absl::StatusOr<std::shared_ptr<const PlannedSpec>> Planner::WithScenario(
    std::shared_ptr<const PlannedSpec> planned, const std::string& scenario,
    CallContext& call) const {
  if (planned->study == nullptr) return planned;
  if (IsBeyondStudy(*planned->study, scenario)) {
    MANYRUN_RETURN_IF_ERROR(
        call.caller().CheckRole(Role::kRun, "replaying a point outside the study's ranges"));
  }
  MANYRUN_LET(plan, PlanWithScenario(*planned->study, scenario, executor_, call.abandoned()));
  return std::make_shared<PlannedSpec>(PlannedSpec{planned->spec, std::move(plan), planned->build});
}

v1::Provenance Planner::Build(const v1::ExperimentSpec& spec, uint64_t fingerprint) const {
  v1::Provenance build;
  build.set_version(MANYRUN_VERSION);
  build.set_fingerprint(fingerprint);
  if (const PluginModel* native = FindNativeModel(spec.native())) {
    build.set_plugin_hash(native->file_hash);
  }
  return build;
}

v1::Provenance Planner::ClusterBuildFor(const v1::ExperimentSpec& spec) const {
  // Every version compares fingerprints, so an older worker refuses the task before it starts.
  return Build(spec, MixBits(FingerprintOf(kAllRevisions)) + kClusterProtocol);
}

absl::Status Planner::CheckCanContinue(const v1::ExperimentSpec& spec,
                                       const v1::Provenance& build) const {
  const std::shared_ptr<const Program> program = CompileSpec(spec).program;
  const v1::Provenance ours = Build(spec, FingerprintOf(program ? program->revisions : 0));
  if (GiveSameOutcomes(build, ours)) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "the experiment was begun by ", DescribeBuild(build, ours), ", and this server has ",
      DescribeBuild(ours, build), ", which would give other outcomes", WhatWasRevised(build, ours),
      ". To rerun it from the start, use 'manyrun submit --id ID'"));
}

absl::Status CheckWorkerBuild(const v1::Provenance& worker, const v1::Provenance& lender) {
  if (GiveSameOutcomes(worker, lender)) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the worker has ", DescribeBuild(worker, lender), " and the server ",
                   DescribeBuild(lender, worker),
                   ", which would give other outcomes; install the same version on both"));
}

const PluginModel* Planner::FindNativeModel(const std::string& name) const {
  const auto found = std::ranges::find(native_models_, name, &PluginModel::name);
  return found == native_models_.end() ? nullptr : &*found;
}

absl::StatusOr<std::shared_ptr<const Model>> Planner::LoadModel(const v1::ExperimentSpec& spec,
                                                                v1::Rejection* rejection,
                                                                Purpose purpose) const {
  if (spec.has_external()) return LoadExternalModel(spec);
  if (spec.model().empty() == spec.native().empty()) {
    return absl::InvalidArgumentError(
        spec.model().empty()
            ? "model: it is missing or empty; give a model, or name a C++ one with native"
            : "native: a spec has either model or native, not both");
  }
  MANYRUN_RETURN_IF_ERROR(CheckModules(spec));
  if (!spec.native().empty()) {
    if (const PluginModel* native = FindNativeModel(spec.native())) return native->model;
    return NoSuchNativeModel(spec.native(), native_models_);
  }
  Compilation compilation = CompileSpec(spec);
  if (compilation.program == nullptr) return Reject(spec, compilation.errors, rejection);
  if (purpose == Purpose::kProfile) {
    return NewProfiledModel(std::move(compilation.program), spec.modules_size());
  }
  return NewScriptModel(std::move(compilation.program));
}

}  // namespace manyrun::server
