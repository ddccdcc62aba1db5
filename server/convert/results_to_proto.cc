#include "server/convert/results_to_proto.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "engine/bytecode/datum.h"
#include "proto/infinities.h"
#include "server/base/valid_utf8.h"
#include "server/convert/clock.h"
#include "server/convert/diagnostics.h"

namespace manyrun::server {
namespace {

using google::protobuf::Value;

// A result repeats the parameters for each scenario, so a list is written out in full only within
// these bounds.
constexpr int64_t kMaxListEntries = 100;
constexpr int64_t kMaxCopiedEntries = 100'000;  // In all, for a list that scenarios share.
constexpr size_t kMaxTextBytes = 1000;

// These enums list the engine's values in the engine's order, after UNSPECIFIED.
static_assert(static_cast<int>(StopReason::kEventLimit) + 1 == v1::STOP_REASON_EVENT_LIMIT);
static_assert(static_cast<int>(MetricSource::kState) + 1 == v1::METRIC_SOURCE_STATE);
// These enums have the same numbers as the engine's.
static_assert(static_cast<int>(Doubt::kFewBeyond) == v1::DOUBT_FEW_BEYOND);
static_assert(static_cast<int>(Feasibility::kInfeasible) == v1::FEASIBILITY_INFEASIBLE);
static_assert(static_cast<int>(Prominence::kRedundant) == v1::MetricSummary::REDUNDANT);

v1::MetricSource SourceToProto(MetricSource source) {
  return static_cast<v1::MetricSource>(static_cast<int>(source) + 1);
}

std::string ScenarioName(const Plan& plan, size_t index) {
  return ValidUtf8(plan.scenarios[index].name);
}

// Returns false, leaving `value` incomplete, if the list has more than `entries_left` entries.
bool SetList(const NumberList& list, int64_t& entries_left, Value& value) {
  entries_left -= std::ssize(list.numbers) + std::ssize(list.lists);
  if (entries_left < 0) return false;
  google::protobuf::ListValue& items = *value.mutable_list_value();
  for (const double number : list.numbers) SetNumber(number, *items.add_values());
  return std::ranges::all_of(list.lists, [&](const NumberList& inner) {
    return SetList(inner, entries_left, *items.add_values());
  });
}

// The same for any value.
bool SetValue(const ParameterValue& parameter, int64_t& entries_left, Value& value) {
  if (const double* number = std::get_if<double>(&parameter)) {
    SetNumber(*number, value);
    return true;
  }
  if (const auto* list = std::get_if<1>(&parameter)) return SetList(**list, entries_left, value);
  const Datum& datum = *std::get<std::shared_ptr<const Datum>>(parameter);
  if (datum.kind != Datum::kList && datum.kind != Datum::kMap) {
    value.set_string_value(datum.kind == Datum::kNone ? "None"
                                                      : Abridge(datum.text, kMaxTextBytes));
    return true;
  }
  entries_left -= std::ssize(datum.items);
  if (entries_left < 0) return false;
  if (datum.kind == Datum::kMap) value.mutable_struct_value();
  for (size_t i = 0; i < datum.items.size(); ++i) {
    Value& item = datum.kind == Datum::kList
                      ? *value.mutable_list_value()->add_values()
                      : (*value.mutable_struct_value()
                              ->mutable_fields())[ValueText(datum.keys[i], kMaxTextBytes)];
    if (!SetValue(datum.items[i], entries_left, item)) return false;
  }
  return true;
}

void SetParameter(const ParameterValue& parameter, int64_t max_entries, Value& value) {
  if (SetValue(parameter, max_entries, value)) return;
  if (const auto* list = std::get_if<1>(&parameter)) {
    const size_t size = (*list)->numbers.size() + (*list)->lists.size();
    return value.set_string_value("list of " + std::to_string(size));
  }
  const Datum& datum = *std::get<std::shared_ptr<const Datum>>(parameter);
  value.set_string_value((datum.kind == Datum::kList ? "list of " : "mapping of ") +
                         std::to_string(datum.items.size()));
}

// `index` is one such as Plan::varied_parameters has.
std::string ParameterName(const Plan& plan, size_t index) {
  const std::span<const ParameterInfo> wholes = plan.model->parameters();
  return ValidUtf8(index < wholes.size() ? wholes[index].name
                                         : plan.part_names[index - wholes.size()]);
}

template <typename Proto>
void SetNameAndParameters(const Plan& plan, size_t scenario, Proto& proto) {
  proto.set_name(ScenarioName(plan, scenario));
  const BoundModel& model = *plan.scenarios[scenario].model;
  const size_t wholes = plan.model->parameters().size();
  std::vector<int64_t> max_entries(
      wholes + model.parts.size(),
      std::min(kMaxListEntries, kMaxCopiedEntries / std::ssize(plan.scenarios)));
  for (const int index : plan.varied_parameters) max_entries[index] = kMaxListEntries;
  for (size_t i = 0; i < max_entries.size(); ++i) {
    SetParameter(i < wholes ? model.parameters[i] : model.parts[i - wholes], max_entries[i],
                 (*proto.mutable_parameters())[ParameterName(plan, i)]);
  }
}

template <typename Proto>
void SetVariedParameters(const Plan& plan, Proto& proto) {
  for (const int index : plan.varied_parameters) {
    proto.add_varied_parameters(ParameterName(plan, index));
  }
}

template <typename Statistic, typename Proto>
void SetInterval(const Statistic& statistic, Proto& proto) {
  proto.set_n(statistic.n);
  if (!std::isnan(statistic.mean)) proto.set_mean(statistic.mean);
  if (!std::isnan(statistic.half_width)) proto.set_half_width(statistic.half_width);
}

void SetSummary(const MetricInfo& info, const Estimate& estimate, v1::MetricSummary& proto) {
  proto.set_name(ValidUtf8(info.name));
  proto.set_owner(ValidUtf8(info.owner));
  proto.set_source(SourceToProto(info.source));
  SetInterval(estimate, proto);
  if (!std::isnan(estimate.sd)) proto.set_sd(estimate.sd);
  if (estimate.n > 0 && !proto.pooled()) {
    proto.set_min(estimate.min);
    proto.set_max(estimate.max);
  }
}

void SetRawInterval(const Estimate& estimate, v1::MetricSummary& proto) {
  if (proto.has_mean()) proto.set_raw_mean(PlainMean(estimate));
  if (!proto.has_half_width()) return;
  const double ratio = estimate.raw_standard_error / estimate.standard_error;
  proto.set_raw_half_width(estimate.half_width * (std::isnan(ratio) ? 1 : ratio));
}

void SetAppraisal(const Appraisal& appraisal, v1::MetricSummary& proto) {
  proto.set_prominence(static_cast<v1::MetricSummary::Prominence>(appraisal.prominence));
  proto.set_doubt(static_cast<v1::Doubt>(appraisal.doubt));
  if (!std::isnan(appraisal.chance_bound)) proto.set_chance_bound(appraisal.chance_bound);
}

void SetSeries(const RunSettings& settings, const std::vector<MetricInfo>& infos,
               const std::vector<SeriesPoint>& points, v1::ScenarioResult& proto) {
  for (size_t index = 0; index < infos.size(); ++index) {
    v1::Series& series = *proto.add_series();
    series.set_name(ValidUtf8(infos[index].name));
    if (infos[index].source == MetricSource::kState)
      series.set_share_of(ValidUtf8(infos[index].owner));
    for (size_t point = 0; point < points.size() / infos.size(); ++point) {
      const SeriesPoint& value = points[point * infos.size() + index];
      series.add_time(std::min((point + 1) * settings.series_every, settings.until));
      series.add_mean(value.mean);
      series.add_half_width(value.half_width);
    }
  }
}

void SetSelection(const Plan& plan, const ExperimentResult& result, v1::Selection& proto) {
  const auto set_objective = [&](const auto& spec) {
    proto.set_maximize(!spec.maximize.empty());
    proto.set_metric(proto.maximize() ? spec.maximize : spec.minimize);
  };
  plan.spec.select ? set_objective(*plan.spec.select) : set_objective(*plan.spec.optimize);
  if (plan.spec.select) proto.set_tolerance(plan.spec.select->tolerance);
  if (const auto nearest = result.selection->nearest)
    proto.set_nearest(ScenarioName(plan, *nearest));
  proto.set_guarantee(ValidUtf8(result.selection->guarantee));
  if (result.selection->winner) {
    proto.set_winner(ScenarioName(plan, *result.selection->winner));
  } else {
    for (const int index : result.selection->contenders) {
      proto.add_contenders(ScenarioName(plan, index));
    }
  }
  for (size_t index = 0; index < result.scenarios.size(); ++index) {
    const ScenarioResult& scenario = result.scenarios[index];
    if (!scenario.dropped_by) continue;
    v1::Selection::Dropped& dropped = *proto.add_dropped();
    dropped.set_scenario(ScenarioName(plan, index));
    dropped.set_replications(scenario.replications);
    if (std::cmp_not_equal(*scenario.dropped_by, index))
      dropped.set_beaten_by(ScenarioName(plan, *scenario.dropped_by));
  }
  std::stable_sort(
      proto.mutable_dropped()->pointer_begin(), proto.mutable_dropped()->pointer_end(),
      [](const auto* a, const auto* b) { return a->replications() < b->replications(); });
}

void SetNote(const Plan& plan, const Note& note, v1::Note& proto) {
  proto.set_kind(NoteKindName(note.kind));
  proto.set_text(ValidUtf8(note.message));
  for (const int index : note.scenarios) proto.add_scenarios(ScenarioName(plan, index));
  for (const std::string& subject : note.subjects) proto.add_subjects(ValidUtf8(subject));
}

}  // namespace

v1::Failure FailureToProto(const Plan& plan, const ExperimentFailure& failure,
                           const v1::ExperimentSpec& spec) {
  v1::Failure proto;
  *proto.mutable_diagnostic() = DiagnosticToProto(failure.diagnostic, spec);
  if (!failure.replication) return proto;
  proto.set_scenario(ScenarioName(plan, failure.scenario));
  proto.set_replication(*failure.replication);
  proto.set_time(failure.time);
  return proto;
}

v1::StopReason StopReasonToProto(StopReason reason) {
  return static_cast<v1::StopReason>(static_cast<int>(reason) + 1);
}

v1::Result::State StateToProto(ExperimentState state) {
  switch (state) {
    case ExperimentState::kRunning:
      return v1::Result::RUNNING;
    case ExperimentState::kDone:
      return v1::Result::DONE;
    case ExperimentState::kCancelled:
      return v1::Result::CANCELLED;
    case ExperimentState::kFailed:
      return v1::Result::FAILED;
  }
  std::abort();
}

void ParameterToProto(const ParameterValue& parameter, Value& value) {
  SetParameter(parameter, kMaxListEntries, value);
}

void WholeParameterToProto(const ParameterValue& parameter, Value& value) {
  SetParameter(parameter, INT64_MAX, value);
}

void HeaderToProto(const Plan& plan, v1::Header& header) {
  SetVariedParameters(plan, header);
  std::unordered_map<const Figures*, int> list_indices;
  for (size_t index = 0; index < plan.scenarios.size(); ++index) {
    const Figures& figures = *plan.scenarios[index].figures;
    const auto [entry, is_new] = list_indices.emplace(&figures, header.metric_lists_size());
    if (is_new) {
      v1::MetricList& list = *header.add_metric_lists();
      for (size_t i = 0; i < figures.size(); ++i) {
        *(figures.pooled(i) ? list.add_pooled_names() : list.add_names()) =
            ValidUtf8(figures[i].name);
      }
    }
    v1::ScenarioHeader& scenario = *header.add_scenarios();
    SetNameAndParameters(plan, index, scenario);
    scenario.set_metric_list(entry->second);
  }
}

void AppendOutcomes(const OutcomeBlock& block, size_t begin, size_t end, v1::OutcomeBatch& batch) {
  const auto grow = [](auto& column, size_t count) {
    column.Reserve(column.size() + count);
    return column.AddNAlreadyReserved(count);
  };
  const size_t rows = end - begin;
  std::fill_n(grow(*batch.mutable_scenario(), rows), rows, block.scenario);
  uint32_t* const replications = grow(*batch.mutable_replication(), rows);
  std::iota(replications, replications + rows, block.first_replication + begin);
  std::transform(block.stop_reasons.begin() + begin, block.stop_reasons.begin() + end,
                 grow(*batch.mutable_stop_reason(), rows), StopReasonToProto);
  std::copy_n(&block.end_times[begin], rows, grow(*batch.mutable_end_time(), rows));
  std::copy_n(&block.events[begin], rows, grow(*batch.mutable_events(), rows));

  const size_t stride = block.size();
  double* value = grow(*batch.mutable_values(), rows * (block.metrics.size() / stride));
  for (size_t row = begin; row < end; ++row) {
    for (size_t i = row; i < block.metrics.size(); i += stride) *value++ = block.metrics[i];
  }
}

void ResultToProto(const Plan& plan, const ExperimentResult& result, const v1::ExperimentSpec& spec,
                   v1::Result& proto) {
  proto.set_state(StateToProto(result.state));
  proto.set_confidence(plan.spec.confidence);
  if (const auto clock = plan.model->clock()) *proto.mutable_clock() = ClockToProto(*clock);
  if (!result.choosing_warmup) proto.set_warmup(result.warmup);
  SetVariedParameters(plan, proto);
  if (result.failure) *proto.mutable_failure() = FailureToProto(plan, *result.failure, spec);
  if (result.selection) SetSelection(plan, result, *proto.mutable_selection());
  for (const Note& note : result.notes) SetNote(plan, note, *proto.add_notes());
}

const char* NoteKindName(NoteKind kind) {
  switch (kind) {
    case NoteKind::kUndefinedMetric:
      return "undefined_metric";
    case NoteKind::kUnfinished:
      return "unfinished";
    case NoteKind::kGrowingQueue:
      return "growing_queue";
    case NoteKind::kDeadlock:
      return "deadlock";
    case NoteKind::kStranded:
      return "stranded";
    case NoteKind::kEventLimit:
      return "event_limit";
    case NoteKind::kNoSteadyState:
      return "no_steady_state";
    case NoteKind::kUnserved:
      return "unserved";
    case NoteKind::kSkewed:
      return "skewed";
    case NoteKind::kNeverSeen:
      return "never_seen";
    case NoteKind::kDoubtfulDifference:
      return "doubtful_difference";
    case NoteKind::kNotPooled:
      return "not_pooled";
    case NoteKind::kPartialPeriod:
      return "partial_period";
    case NoteKind::kPrecisionNotMet:
      return "precision_not_met";
    case NoteKind::kMeanNearZero:
      return "mean_near_zero";
    case NoteKind::kKeptReplications:
      return "kept_replications";
    case NoteKind::kNoWinner:
      return "no_winner";
    case NoteKind::kTooClose:
      return "too_close";
    case NoteKind::kNoneFeasible:
      return "none_feasible";
    case NoteKind::kAtEdge:
      return "at_edge";
    case NoteKind::kFailedPoints:
      return "failed_points";
    case NoteKind::kLittleData:
      return "little_data";
  }
  std::abort();
}

void AddNote(std::string_view kind, std::string_view text, v1::Result& result) {
  auto& notes = *result.mutable_notes();
  v1::Note& note = *notes.Add();
  note.set_kind(std::string(kind));
  note.set_text(ValidUtf8(text));
  std::rotate(notes.pointer_begin(), notes.pointer_end() - 1, notes.pointer_end());
}

void SetSpread(const Spread& values, v1::MetricSummary& metric) {
  if (values.empty()) return;
  const SpreadSummary spread = values.Summarize();
  v1::Spread& proto = *metric.mutable_spread();
  static_assert(kSpreadShares == std::array{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99});
  const auto [p1, p5, p10, p25, p50, p75, p90, p95, p99] = spread.quantiles;
  proto.set_p1(p1);
  proto.set_p5(p5);
  proto.set_p10(p10);
  proto.set_p25(p25);
  proto.set_p50(p50);
  proto.set_p75(p75);
  proto.set_p90(p90);
  proto.set_p95(p95);
  proto.set_p99(p99);
  v1::Histogram& histogram = *proto.mutable_histogram();
  histogram.set_low(spread.low);
  histogram.set_width(spread.width);
  histogram.mutable_counts()->Add(spread.counts.begin(), spread.counts.end());
}

void ScenarioToProto(const Plan& plan, const ExperimentResult& result, size_t scenario,
                     v1::ScenarioResult& proto) {
  const Figures& figures = *plan.scenarios[scenario].figures;
  const ScenarioResult& own = result.scenarios[scenario];
  SetNameAndParameters(plan, scenario, proto);
  proto.set_replications(own.replications);
  proto.set_events(own.events);
  proto.set_feasibility(static_cast<v1::Feasibility>(own.feasibility));
  for (size_t i = 0; i < figures.size(); ++i) {
    const Figures::Pooled* const pooled = figures.pooled(i);
    if (pooled != nullptr && pooled->share && own.lacks_samples) continue;
    v1::MetricSummary& summary = *proto.add_metrics();
    summary.set_pooled(pooled != nullptr);
    SetSummary(figures[i], own.estimate(i), summary);
    if (plan.spec.controls) SetRawInterval(own.estimate(i), summary);
    SetAppraisal(own.appraisals[i], summary);
    if (i < own.spreads.size()) SetSpread(own.spreads[i], summary);
    if (!own.differences.empty() && own.differences[i].n > 0) {
      SetInterval(own.differences[i], *summary.mutable_difference());
      summary.mutable_difference()->set_doubt(static_cast<v1::Doubt>(own.differences[i].doubt));
      if (plan.spec.controls)
        summary.mutable_difference()->set_raw_mean(PlainMean(own.differences[i]));
    }
  }
  if (own.savings) {
    v1::ControlSavings& savings = *proto.mutable_control_savings();
    savings.set_metric(ValidUtf8(figures[own.savings->metric].name));
    savings.set_replications(std::min<int64_t>(own.savings->replications, UINT32_MAX));
  }
  if (own.series.empty()) return;
  SetSeries(plan.settings, *plan.scenarios[scenario].model->series, own.series, proto);
}

}  // namespace manyrun::server
