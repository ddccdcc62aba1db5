#include "server/convert/study_to_proto.h"

#include <cmath>

#include "server/base/valid_utf8.h"
#include "server/convert/results_to_proto.h"

namespace manyrun::server {
namespace {

void SetSearch(const StudyPlan& study, const StudyResult& result, const v1::ExperimentSpec& spec,
               v1::Search& proto) {
  proto.set_replications(result.trial_replications);
  proto.set_budget(study.budget);
  for (const Space::Axis& axis : study.space->axes()) {
    v1::Search::Variable& variable = *proto.add_variables();
    variable.set_name(ValidUtf8(axis.part.name));
    for (const std::string& label : axis.labels) variable.add_choices(ValidUtf8(label));
  }
  if (!result.search) return;
  for (const auto& [values, replications, mean, failed_replication] : result.search->points) {
    v1::Search::Point& point = *proto.add_points();
    point.mutable_values()->Add(values.begin(), values.end());
    point.set_replications(replications);
    if (std::isfinite(mean)) point.set_mean(mean);
    if (failed_replication) point.set_failed_replication(*failed_replication);
  }
  for (const auto& [replications, point, mean] : result.search->steps) {
    v1::Search::Step& step = *proto.add_steps();
    step.set_replications(replications);
    step.set_point(point);
    if (std::isfinite(mean)) step.set_mean(mean);
  }
  for (const auto& [point, failure] : result.search->failures) {
    v1::Failure& added = *proto.add_failures() = FailureToProto(*study.plan, failure, spec);
    added.set_scenario(ValidUtf8(point));
  }
}

void SetIndex(const SensitivityRow& row, v1::SensitivityIndex& proto) {
  proto.set_metric(ValidUtf8(row.metric));
  proto.set_variable(ValidUtf8(row.variable));
  if (std::isfinite(row.first)) proto.set_first(row.first);
  if (std::isfinite(row.first_half_width)) proto.set_first_half_width(row.first_half_width);
  if (std::isfinite(row.total)) proto.set_total(row.total);
  if (std::isfinite(row.total_half_width)) proto.set_total_half_width(row.total_half_width);
  proto.mutable_effect_values()->Add(row.effect_values.begin(), row.effect_values.end());
  proto.mutable_effect_means()->Add(row.effect_means.begin(), row.effect_means.end());
  for (const std::string& choice : row.choices) proto.add_choices(ValidUtf8(choice));
}

}  // namespace

void StudyToProto(const StudyPlan* study, const StudyResult& result, const v1::ExperimentSpec& spec,
                  v1::Result& proto) {
  if (study != nullptr && study->plan->spec.optimize)
    SetSearch(*study, result, spec, *proto.mutable_search());
  for (const SensitivityRow& row : result.sensitivity) SetIndex(row, *proto.add_sensitivity());
}

void AddInputIntervals(const StudyResult& result, size_t scenario, v1::ScenarioResult& proto) {
  // Only an old store, which has no study, leaves figures out.
  if (scenario >= result.inputs.size() ||
      std::ssize(result.inputs[scenario]) != proto.metrics_size())
    return;
  for (int i = 0; i < proto.metrics_size(); ++i) {
    const auto& [low, high, shares] = result.inputs[scenario][i];
    if (!std::isfinite(low) || !std::isfinite(high)) continue;
    v1::MetricSummary& metric = *proto.mutable_metrics(i);
    metric.set_input_low(low);
    metric.set_input_high(high);
    metric.mutable_input_shares()->Add(shares.begin(), shares.end());
  }
}

}  // namespace manyrun::server
