#include "server/convert/records.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cmath>
#include <cstdint>
#include <tuple>
#include <utility>

#include "server/convert/diagnostics.h"
#include "server/convert/results_to_proto.h"

namespace manyrun::server {
namespace {

std::string Checksum(std::string_view bytes) {
  XXH64_canonical_t checksum;
  XXH64_canonicalFromHash(&checksum, XXH3_64bits(bytes.data(), bytes.size()));
  return {std::begin(checksum.digest), std::end(checksum.digest)};
}

constexpr size_t kChecksumBytes = sizeof(XXH64_canonical_t);

// Returns false if the record's samples are malformed.
bool ReadSamples(const internal::Block& record, std::vector<WeightedSample>& samples) {
  constexpr uint64_t kMaxWeight = uint64_t{1} << 40;  // More than one core observes in hours.
  const int values = record.sample_values_size();
  if (record.sample_weights_size() != values) return false;
  int next = 0;
  for (const uint32_t size : record.sample_sizes()) {
    if (std::cmp_greater(size, values - next)) return false;
    for (WeightedValue& observation : samples.emplace_back(size)) {
      const uint64_t weight = record.sample_weights(next);
      observation = {record.sample_values(next++), static_cast<int64_t>(weight)};
      if (std::isnan(observation.value) || weight == 0 || weight > kMaxWeight) return false;
    }
  }
  return next == values;
}

}  // namespace

std::string CanonicalBytes(const google::protobuf::MessageLite& message) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);
    std::ignore = message.SerializeToCodedStream(&stream);
  }
  return bytes;
}

std::string Seal(const google::protobuf::MessageLite& message) {
  std::string sealed;
  sealed.reserve(message.ByteSizeLong() + kChecksumBytes);
  std::ignore = message.AppendToString(&sealed);
  return std::move(sealed += Checksum(sealed));
}

bool HasValidChecksum(std::string_view sealed) {
  return sealed.size() >= kChecksumBytes &&
         sealed.ends_with(Checksum(sealed.substr(0, sealed.size() - kChecksumBytes)));
}

bool Unseal(std::string_view sealed, google::protobuf::MessageLite& message) {
  return HasValidChecksum(sealed) &&
         message.ParseFromArray(sealed.data(), sealed.size() - kChecksumBytes);
}

void BlockToRecord(const OutcomeBlock& block, internal::Block& record) {
  record.Clear();
  record.set_scenario(block.scenario);
  record.set_first_replication(block.first_replication);
  std::string& stop_reasons = *record.mutable_stop_reasons();
  stop_reasons.resize(block.size());
  for (size_t row = 0; row < block.size(); ++row) {
    stop_reasons[row] = StopReasonToProto(block.stop_reasons[row]);
    if (block.stranded[row]) record.add_stranded_rows(row);
  }
  record.mutable_end_times()->Add(block.end_times.begin(), block.end_times.end());
  record.mutable_events()->Add(block.events.begin(), block.events.end());
  record.mutable_steps()->Add(block.steps.begin(), block.steps.end());
  for (const WeightedSample& sample : block.samples) {
    record.add_sample_sizes(sample.size());
    for (const auto [value, weight] : sample) {
      record.add_sample_values(value);
      record.add_sample_weights(weight);
    }
  }
  record.mutable_metrics()->Add(block.metrics.begin(), block.metrics.end());
  record.mutable_series()->Add(block.series.begin(), block.series.end());
  record.mutable_controls()->Add(block.controls.begin(), block.controls.end());
  record.mutable_deadlocked_rows()->Add(block.deadlocked_rows.begin(), block.deadlocked_rows.end());
  if (const auto& first = block.first_deadlock) {
    record.mutable_first_deadlock()->set_time(first->deadlock.time);
    record.mutable_first_deadlock()->set_waits(first->deadlock.waits);
  }
}

std::optional<OutcomeBlock> BlockFromRecord(const internal::Block& record) {
  const int rows = record.stop_reasons().size();
  if (record.end_times_size() != rows || record.events_size() != rows ||
      (rows > 0 && record.metrics_size() % rows != 0)) {
    return std::nullopt;
  }
  const auto copy = [](const auto& field) {
    return std::vector(field.data(), field.data() + field.size());
  };
  OutcomeBlock block{.scenario = static_cast<int>(record.scenario()),
                     .first_replication = static_cast<int64_t>(record.first_replication()),
                     .end_times = copy(record.end_times()),
                     .events = copy(record.events()),
                     .steps = copy(record.steps()),
                     .stranded = std::vector<bool>(rows),
                     .metrics = copy(record.metrics()),
                     .series = copy(record.series()),
                     .controls = copy(record.controls())};
  block.steps.resize(rows);
  if (!ReadSamples(record, block.samples)) return std::nullopt;
  block.stop_reasons.reserve(rows);
  for (const char reason : record.stop_reasons()) {
    if (reason < v1::STOP_REASON_QUEUE_EMPTY || reason > v1::StopReason_MAX) return std::nullopt;
    block.stop_reasons.push_back(static_cast<StopReason>(reason - v1::STOP_REASON_QUEUE_EMPTY));
  }
  for (const uint32_t row : record.stranded_rows()) {
    if (row >= block.size()) return std::nullopt;
    block.stranded[row] = true;
  }
  for (const uint32_t row : record.deadlocked_rows()) {
    if (row >= block.size()) return std::nullopt;
    block.deadlocked_rows.push_back(static_cast<int>(row));
  }
  if (record.has_first_deadlock()) {
    if (block.deadlocked_rows.empty()) return std::nullopt;
    block.first_deadlock = {block.first_replication + block.deadlocked_rows.front(),
                            {record.first_deadlock().time(), record.first_deadlock().waits()}};
  }
  return block;
}

internal::Warmup WarmupToRecord(const WarmupChoice& warmup) {
  internal::Warmup record;
  record.set_length(warmup.length);
  record.set_partial_period(warmup.partial_period);
  for (const auto& [scenario, series] : warmup.drifts) {
    internal::Warmup::Drift& drift = *record.add_drifts();
    drift.set_scenario(scenario);
    drift.set_series(series);
  }
  return record;
}

WarmupChoice WarmupFromRecord(const internal::Warmup& record) {
  WarmupChoice warmup{.length = record.length(), .partial_period = record.partial_period()};
  for (const internal::Warmup::Drift& drift : record.drifts()) {
    warmup.drifts.push_back({static_cast<int>(drift.scenario()), drift.series()});
  }
  return warmup;
}

internal::Journal JournalToRecord(std::span<const TrialResult> trials) {
  internal::Journal record;
  for (const auto& [key, failed_replication, values] : trials) {
    internal::Journal::Entry& entry = *record.add_entries();
    entry.set_key(key);
    entry.mutable_values()->Add(values.begin(), values.end());
    if (failed_replication) entry.set_failed_replication(*failed_replication);
  }
  return record;
}

void AppendJournal(const internal::Journal& record, std::vector<TrialResult>& trials) {
  for (const internal::Journal::Entry& entry : record.entries()) {
    trials.push_back(
        {.key = entry.key(), .values = {entry.values().begin(), entry.values().end()}});
    if (entry.has_failed_replication())
      trials.back().failed_replication = entry.failed_replication();
  }
}

internal::Task LoanToTask(const Loan& loan) {
  internal::Task task;
  task.set_stage(loan.stage);
  for (const Trial& trial : loan.trials) {
    internal::Task::Trial& record = *task.add_trials();
    record.mutable_point()->Add(trial.point.begin(), trial.point.end());
    record.set_first_replication(trial.first_replication);
    record.set_count(trial.count);
    record.set_first_row(trial.first_row);
  }
  task.set_pilots(loan.pilots);
  task.set_warmup(loan.warmup);
  for (const Loan::Span& span : loan.spans) {
    internal::Task::Span& record = *task.add_spans();
    record.set_scenario(span.scenario);
    record.set_first_replication(span.first_replication);
    record.set_rows(span.rows);
  }
  return task;
}

Loan LoanFromTask(const internal::Task& task) {
  Loan loan{.pilots = task.pilots(), .warmup = task.warmup(), .stage = task.stage()};
  for (const internal::Task::Trial& trial : task.trials()) {
    loan.trials.push_back({{trial.point().begin(), trial.point().end()},
                           trial.first_replication(),
                           trial.count(),
                           trial.first_row()});
  }
  for (const internal::Task::Span& span : task.spans()) {
    loan.spans.push_back({.scenario = span.scenario(),
                          .first_replication = span.first_replication(),
                          .rows = span.rows()});
  }
  return loan;
}

std::optional<Repayment> RepaymentFromRecord(const internal::TaskOutcomes& record) {
  Repayment repayment;
  for (const internal::Block& block_record : record.blocks()) {
    std::optional<OutcomeBlock> block = BlockFromRecord(block_record);
    if (!block) return std::nullopt;
    repayment.blocks.push_back(*std::move(block));
  }
  if (record.has_failure()) {
    repayment.failure = {
        .scenario = repayment.blocks.empty() ? 0 : repayment.blocks.back().scenario,
        .replication = record.failure().replication(),
        .time = record.failure().time(),
        .diagnostic = DiagnosticFromProto(record.failure().diagnostic())};
  }
  return repayment;
}

}  // namespace manyrun::server
