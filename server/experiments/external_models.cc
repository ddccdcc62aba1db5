#include "server/experiments/external_models.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/bytecode/datum.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/experiment/plan/message_text.h"
#include "engine/experiment/plan/parameter_values.h"
#include "engine/model/external/external_model.h"
#include "proto/status_macros.h"
#include "server/base/valid_utf8.h"
#include "server/convert/results_to_proto.h"
#include "server/convert/spec_from_proto.h"

namespace manyrun::server {
namespace {

constexpr int kMaxExternalParameters = 10'000;
constexpr int kMaxExternalTypeDepth = 10;

absl::Status CheckNeedsOnlyOutcomes(const v1::ExperimentSpec& spec) {
  const auto refuse = [](const char* field, const char* reason) {
    return absl::InvalidArgumentError(
        absl::StrCat(field, ": cannot apply to a function, as ", reason));
  };
  if (spec.has_until() || !spec.until_duration().empty())
    return refuse("until", "it keeps its own clock; give it a parameter for its length");
  if (spec.has_warmup())
    return refuse("warmup", "it gathers its own statistics; have it discard the early ones");
  if (spec.has_max_events()) return refuse("max_events", "manyrun does not see its events");
  if (spec.has_series()) return refuse("series", "manyrun sees only the numbers that it returns");
  if (spec.antithetic()) return refuse("antithetic", "manyrun cannot mirror its draws");
  if (spec.controls()) return refuse("controls", "manyrun does not see its draws");
  if (!spec.modules().empty()) return refuse("modules", "it imports its own");
  return absl::OkStatus();
}

// Nothing if the kinds are not containers followed by one that is not.
std::optional<ParameterType> ExternalType(std::span<const int> kinds) {
  if (kinds.empty() || kinds.size() > kMaxExternalTypeDepth) return std::nullopt;
  ParameterType text{.kind = ParameterType::kString};
  if (kinds.size() == 1 && kinds[0] == v1::ExternalModel::NUMBER) return ParameterType();
  if (kinds.size() == 1 && kinds[0] == v1::ExternalModel::TEXT) return text;
  const std::optional<ParameterType> item = ExternalType(kinds.subspan(1));
  if (item && kinds[0] == v1::ExternalModel::LIST)
    return ParameterType{.kind = ParameterType::kList, .parts = {*item}};
  if (item && kinds[0] == v1::ExternalModel::MAPPING)
    return ParameterType{.kind = ParameterType::kDict, .parts = {text, *item}};
  return std::nullopt;
}

bool AreDistinctNames(std::span<const std::string> names) {
  const std::set<std::string_view> distinct(names.begin(), names.end());
  return distinct.size() == names.size() && !distinct.contains("");
}

bool NothingVaried(const StudyResult& result) {
  bool is_seen = false;
  for (const ScenarioResult& scenario : result.scenarios) {
    for (const Estimate& estimate : scenario.metrics) {
      if (estimate.min < estimate.max || (estimate.n > 0 && estimate.n < scenario.replications))
        return false;
      is_seen |= estimate.n > 1;
    }
  }
  return is_seen;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Model>> LoadExternalModel(const v1::ExperimentSpec& spec) {
  if (!spec.model().empty() || !spec.native().empty())
    return SpecError("external: a spec has only one of model, native and external");
  MANYRUN_RETURN_IF_ERROR(CheckNeedsOnlyOutcomes(spec));
  const v1::ExternalModel& external = spec.external();
  if (external.parameters_size() > kMaxExternalParameters)
    return LimitError("parameters", kMaxExternalParameters);
  if (external.metrics_size() > RunLimits().metrics)
    return LimitError("metrics", RunLimits().metrics);

  std::vector<ParameterInfo> parameters;
  std::vector<std::string> names;
  v1::ExperimentSpec of_defaults;  // They are read as any other values are.
  for (const v1::ExternalModel::Parameter& parameter : external.parameters()) {
    std::optional<ParameterType> type =
        ExternalType({parameter.type().data(), static_cast<size_t>(parameter.type_size())});
    if (!type) return SpecError("external.parameters[{}].type: is malformed", names.size());
    type->is_optional = parameter.may_be_none();
    parameters.push_back(
        {.name = parameter.name(), .type = std::make_shared<ParameterType>(*std::move(type))});
    names.push_back(parameter.name());
    (*of_defaults.mutable_parameters())[parameter.name()] = parameter.default_value();
  }
  const std::vector<std::string> metrics(external.metrics().begin(), external.metrics().end());
  if (!AreDistinctNames(names) || !AreDistinctNames(metrics))
    return SpecError("external: each parameter and metric needs a name of its own");

  MANYRUN_LET(read, SpecFromProto(of_defaults, parameters));
  std::vector<ParameterValue> defaults;
  for (const auto& [name, given] : read.parameters) {
    MANYRUN_LET(value, Conform(given, *parameters[defaults.size()].type, std::nullopt,
                               FieldPath("parameters", name)));
    defaults.push_back(std::move(value));
  }
  return std::make_shared<ExternalModel>(std::move(parameters), std::move(defaults), metrics);
}

absl::Status CheckCanReplay(const v1::ExperimentSpec& spec) {
  if (!spec.has_external()) return absl::OkStatus();
  return SpecError("a function has no trace or log, as manyrun sees only what it returns");
}

void CallsToProto(const Plan& plan, const ExternalCalls& calls, v1::ExternalCalls& proto) {
  const ExternalModel& model = *AsExternal(*plan.model);
  proto.set_scenario(ValidUtf8(calls.scenario));
  for (size_t i = 0; i < model.defaults().size(); ++i) {
    const ParameterValue& value = calls.bound->parameters[i];
    if (AreEqual(value, model.defaults()[i])) continue;
    WholeParameterToProto(value, (*proto.mutable_arguments())[model.parameters()[i].name]);
  }
  proto.set_first_replication(calls.first_replication);
  for (int64_t i = 0; i < calls.count; ++i)
    proto.add_seeds(ExternalSeed(plan.spec.seed, calls.first_replication + i));
}

void AddSeedNotes(const StudyResult& result, const std::set<std::string>& unrepeatable,
                  v1::Result& proto) {
  if (!unrepeatable.empty()) {
    const std::vector<std::string> names(unrepeatable.begin(), unrepeatable.end());
    AddNote("unrepeatable",
            absl::StrCat("The function gave two answers for one seed, in ",
                         ListNames(names, names.size()),
                         ". So this result cannot be repeated, and scenarios may not share random "
                         "numbers. Make every generator from `seed`, and keep nothing between "
                         "calls."),
            proto);
  } else if (result.state == ExperimentState::kDone && NothingVaried(result)) {
    AddNote("ignores_seed",
            "The function gave the same answer for every seed. If it is meant to be random, it "
            "ignores its seed, and the intervals mean nothing: make its generators from `seed`.",
            proto);
  }
}

}  // namespace manyrun::server
