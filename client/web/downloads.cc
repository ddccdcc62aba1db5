#include "client/web/downloads.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "client/format/csv_writers.h"
#include "client/format/json.h"
#include "client/report/report.h"
#include "client/rpc/stored_log.h"
#include "client/text/number_format.h"
#include "client/text/scalar_parsing.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr char kCsvType[] = "text/csv; charset=utf-8";
constexpr size_t kLongestFileStem = 60;

using WriteText = std::function<void(std::string_view)>;
using Stream = decltype(HttpResponse::stream);

// Only ASCII letters and digits are kept, so that a user's text cannot end the header or name a
// path.
std::string FileStem(const std::string& text) {
  std::string stem;
  for (const char c : text.substr(0, kLongestFileStem)) {
    if (absl::ascii_isalnum(c)) {
      stem += c;
    } else if (!stem.empty() && !stem.ends_with('-')) {
      stem += '-';
    }
  }
  return stem.empty() || stem.ends_with('-') ? stem : stem + '-';
}

HttpResponse Attachment(const v1::ExperimentInfo& info, const std::string& what, const char* type,
                        Stream stream) {
  return {.content_type = type,
          .headers = {{"Content-Disposition",
                       fmt::format(R"(attachment; filename="{}{}")", FileStem(info.name()), what)}},
          .stream = std::move(stream)};
}

// Adapts a formatter, which cannot be told of an error.
Stream StreamOf(std::function<void(const WriteText&)> format) {
  return [format = std::move(format)](const SendPiece& send) {
    absl::Status status;
    format([&](std::string_view piece) {
      if (status.ok()) status = send(piece);
    });
    return status;
  };
}

absl::Status OfParameter(const char* name, const absl::Status& error) {
  return absl::InvalidArgumentError(fmt::format("{}: {}", name, std::string(error.message())));
}

absl::StatusOr<double> NumberParameter(const HttpRequest& request, const char* name,
                                       double absent) {
  const std::string text = request.Parameter(name);
  const absl::StatusOr<double> number = text.empty() ? absent : ParseNumber(text);
  if (!number.ok()) return OfParameter(name, number.status());
  return *number;
}

// Reads the outcomes that `info` counts, without waiting for the experiment to end.
absl::Status ReadOutcomes(const Client& client, const v1::ExperimentInfo& info,
                          const Callback<v1::Header>& on_header,
                          const Callback<v1::OutcomeBatch>& on_batch, const std::stop_token& stop) {
  bool has_all = false;
  const auto stop_at = [&](uint64_t outcomes) {
    has_all = outcomes >= info.outcomes();
    return has_all ? absl::CancelledError() : absl::OkStatus();
  };
  RunCallbacks callbacks;
  callbacks.spread_limit = 0;
  callbacks.on_header = [&](const v1::Header& header) {
    MANYRUN_RETURN_IF_ERROR(on_header(header));
    return stop_at(0);
  };
  callbacks.on_outcomes = [&](const v1::OutcomeBatch& batch) {
    MANYRUN_RETURN_IF_ERROR(on_batch(batch));
    return stop_at(batch.position() + batch.scenario_size());
  };
  const absl::Status status = client.Watch(info.id(), callbacks, stop).status();
  return has_all ? absl::OkStatus() : status;
}

absl::Status SendRuns(const Client& client, const v1::ExperimentInfo& info,
                      const std::stop_token& stop, const SendPiece& send) {
  std::string rows;
  std::optional<RunsWriter> writer;
  const auto on_header = [&](const v1::Header& header) {
    writer.emplace(header, [&rows](std::string_view row) { rows += row; });
    return send(std::exchange(rows, {}));
  };
  const auto on_batch = [&](const v1::OutcomeBatch& batch) {
    writer->Add(batch);
    return send(std::exchange(rows, {}));
  };
  return ReadOutcomes(client, info, on_header, on_batch, stop);
}

absl::StatusOr<v1::LogRequest> LogRequestOf(const StoredExperiment& stored,
                                            const HttpRequest& request) {
  v1::LogRequest log;
  log.set_id(stored.info.id());
  log.set_name(request.Parameter("name"));
  log.set_scenario(request.Parameter("scenario"));
  if (const std::string text = request.Parameter("replication"); !text.empty()) {
    const absl::StatusOr<uint64_t> number = ParseCount(text, std::numeric_limits<uint32_t>::max());
    if (!number.ok()) return OfParameter("replication", number.status());
    log.mutable_replications()->set_first(*number);
    log.mutable_replications()->set_last(*number);
  }
  SelectStoredReplications(*stored.result, log);
  return log;
}

absl::Status SendLog(const Client& client, const v1::LogRequest& log, const std::stop_token& stop,
                     const SendPiece& send) {
  v1::LogHeader header;
  const auto on_header = [&](const v1::LogHeader& received) {
    header = received;
    return send(LogHeadings(header));
  };
  const auto on_batch = [&](const v1::LogBatch& batch) {
    if (header.columns().empty()) return absl::DataLossError("the log has no columns");
    std::string rows;
    AppendLogRows(header, batch, rows);
    return send(rows);
  };
  return client.Log(log, on_header, on_batch, stop).status();
}

// Finds the most extreme replication whose value of a metric is within a range.
class ReplicationPicker {
 public:
  ReplicationPicker(double low, double high, bool wants_lowest)
      : low_(low), high_(high), wants_lowest_(wants_lowest) {}

  // With no `scenario`, it is the first.
  absl::Status Begin(const v1::Header& header, const std::string& scenario,
                     const std::string& metric) {
    const auto& scenarios = header.scenarios();
    const auto named =
        scenario.empty() ? scenarios.begin()
                         : std::find_if(scenarios.begin(), scenarios.end(),
                                        [&](const auto& each) { return each.name() == scenario; });
    if (named == scenarios.end()) {
      return absl::NotFoundError(fmt::format("there is no scenario '{}'", scenario));
    }
    const auto& names = header.metric_lists(named->metric_list()).names();
    scenario_ = named - scenarios.begin();
    column_ = std::find(names.begin(), names.end(), metric) - names.begin();
    if (column_ == names.size()) {
      return absl::NotFoundError(fmt::format("replications have no metric '{}'", metric));
    }
    for (const v1::ScenarioHeader& each : scenarios) {
      widths_.push_back(header.metric_lists(each.metric_list()).names_size());
    }
    return absl::OkStatus();
  }

  void Add(const v1::OutcomeBatch& batch) {
    for (int row = 0, start = 0; row < batch.scenario_size();
         start += widths_[batch.scenario(row++)]) {
      if (batch.scenario(row) != scenario_) continue;
      const double value = batch.values(start + column_);
      if (value >= low_ && value <= high_ &&
          (!best_ || (wants_lowest_ ? value < *best_ : value > *best_))) {
        best_ = value;
        replication_ = batch.replication(row);
      }
    }
  }

  absl::StatusOr<HttpResponse> Answer() const {
    if (!best_) return absl::NotFoundError("no stored replication has a value in that range");
    const std::string value = std::isfinite(*best_) ? Exact(*best_)
                              : *best_ > 0          ? R"("Infinity")"
                                                    : R"("-Infinity")";
    return HttpResponse::Json(
        fmt::format(R"({{"replication": {}, "value": {}}})", replication_, value));
  }

 private:
  const double low_;
  const double high_;
  const bool wants_lowest_;
  uint32_t scenario_ = 0;
  int column_ = 0;
  std::vector<int> widths_;  // Of each scenario's rows.
  std::optional<double> best_;
  uint32_t replication_ = 0;
};

absl::StatusOr<HttpResponse> PickReplication(const Client& client, const v1::ExperimentInfo& info,
                                             const HttpRequest& request) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  MANYRUN_LET(low, NumberParameter(request, "low", -kInfinity));
  MANYRUN_LET(high, NumberParameter(request, "high", kInfinity));
  const std::string pick = request.Parameter("pick");
  if (!pick.empty() && pick != "max" && pick != "min") {
    return absl::InvalidArgumentError("pick: expected max or min");
  }
  ReplicationPicker picker(low, high, pick == "min");
  const auto on_header = [&](const v1::Header& header) {
    return picker.Begin(header, request.Parameter("scenario"), request.Parameter("metric"));
  };
  const auto on_batch = [&](const v1::OutcomeBatch& batch) {
    picker.Add(batch);
    return absl::OkStatus();
  };
  MANYRUN_RETURN_IF_ERROR(ReadOutcomes(client, info, on_header, on_batch, request.stop));
  return picker.Answer();
}

}  // namespace

absl::StatusOr<HttpResponse> Download(const Client& client, const std::string& id,
                                      const std::string& what, const HttpRequest& request) {
  const std::stop_token stop = request.stop;
  const bool needs_spreads = what == "report.html" || what == "result.json";
  MANYRUN_LET(stored, client.Get(id, stop, needs_spreads ? SpreadLimit() : SpreadLimit(0)));
  const v1::ExperimentInfo& info = stored.info;
  const ResultPointer result = stored.result;
  if (what == "report.html") {
    return Attachment(info, what, "text/html; charset=utf-8",
                      StreamOf([result](const WriteText& write) { WriteReport(*result, write); }));
  }
  if (what == "result.json") {
    return Attachment(info, what, "application/json",
                      StreamOf([result](const WriteText& write) { WriteJson(*result, write); }));
  }
  if (what == "runs.csv") {
    return Attachment(info, what, kCsvType, std::bind_front(SendRuns, client, info, stop));
  }
  if (what == "log.csv") {
    MANYRUN_LET(log, LogRequestOf(stored, request));
    return Attachment(info, what, kCsvType, std::bind_front(SendLog, client, log, stop));
  }
  if (what == "replication") return PickReplication(client, info, request);
  return absl::NotFoundError(fmt::format("an experiment has no '{}'", what));
}

}  // namespace manyrun::client
