#include "client/replay/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <string_view>
#include <utility>

#include "client/replay/outline.h"
#include "client/replay/range_recorder.h"
#include "client/replay/replay_json.h"
#include "client/replay/trace_reader.h"
#include "client/report/report.h"
#include "client/text/number_format.h"
#include "proto/status_macros.h"

namespace manyrun::client {

// The build defines this.
const std::map<std::string_view, std::string_view>& ReplayFiles();

namespace {

// A replication, as far as it was read.
struct Reading {
  explicit Reading(const v1::TraceRequest& request)
      : recorder(std::max(0.0, request.from_time()),
                 request.has_to_time() ? std::max(0.0, request.to_time())
                                       : std::numeric_limits<double>::infinity()) {}

  // The members of the JSON for the part of the range that the replication reached.
  std::string TakeRange() {
    const double to = std::min(recorder.to(), end_time);
    return RangeMembers(std::min(recorder.from(), to), to, recorder.Take());
  }

  std::string TakeWithOutline(const v1::ExperimentSpec& spec, uint64_t number, bool has_paths) {
    return fmt::format(R"({{"outline":{},{}}})",
                       OutlineJson({spec, number, outline, clock, end, end_time, has_paths}),
                       TakeRange());
  }

  RangeRecorder recorder;
  Outline outline;
  v1::Clock clock;
  v1::TraceEnd end;
  double end_time = std::numeric_limits<double>::infinity();
};

enum class ReadUntil { kEndOfRange, kEndOfReplication };

absl::StatusOr<Reading> ReadTrace(const Client& client, const v1::TraceRequest& asked,
                                  ReadUntil until, const std::stop_token& stop) {
  if (std::isnan(asked.from_time()) || std::isnan(asked.to_time())) {
    return absl::InvalidArgumentError("from_time and to_time must be numbers");
  }
  if (asked.has_to_time() && asked.has_from_time() && asked.to_time() < asked.from_time()) {
    return absl::InvalidArgumentError("from_time is later than to_time");
  }
  // The state at the start of the range depends on every earlier event.
  v1::TraceRequest request = asked;
  request.clear_from_time();
  request.clear_to_time();
  request.clear_processes();
  request.clear_functions();
  request.set_gauges(true);
  request.set_without_words(true);

  Reading reading(asked);
  TraceReader reader(reading.outline, reading.recorder);
  bool has_enough = false;
  const auto on_batch = [&](const v1::TraceBatch& batch) {
    if (batch.has_clock()) reading.clock = batch.clock();
    for (const v1::TraceEvent& event : batch.events()) reader.Read(event);
    MANYRUN_RETURN_IF_ERROR(reading.recorder.status());
    has_enough = until == ReadUntil::kEndOfRange && reading.recorder.is_complete();
    return has_enough ? absl::CancelledError() : absl::OkStatus();
  };
  absl::StatusOr<v1::TraceEnd> end = client.Trace(request, on_batch, stop);
  if (has_enough) return reading;
  if (!end.ok()) return end.status();
  reading.end = *std::move(end);
  const double last =
      reading.end.has_failure() ? reading.end.failure().time() : reading.end.end_time();
  if (std::isfinite(last)) reader.AdvanceTo(last);
  reading.end_time = reader.now();
  return reading;
}

}  // namespace

absl::StatusOr<std::string> ReplayJson(const Client& client, const v1::TraceRequest& request,
                                       const std::stop_token& stop) {
  if (request.has_from_time()) {
    MANYRUN_LET(reading, ReadTrace(client, request, ReadUntil::kEndOfRange, stop));
    return fmt::format("{{{}}}", reading.TakeRange());
  }
  MANYRUN_LET(reading, ReadTrace(client, request, ReadUntil::kEndOfReplication, stop));
  if (request.id().empty()) {
    return reading.TakeWithOutline(request.spec(), request.replication(), /*has_paths=*/true);
  }
  MANYRUN_LET(stored, client.Get(request.id(), stop, /*spread_limit=*/0));
  return reading.TakeWithOutline(stored.result->provenance().spec(), request.replication(),
                                 /*has_paths=*/true);
}

absl::StatusOr<ReplayPage> MakeReplayPage(const Client& client, const v1::TraceRequest& request,
                                          const v1::ExperimentSpec& spec,
                                          const std::stop_token& stop) {
  MANYRUN_LET(reading, ReadTrace(client, request, ReadUntil::kEndOfReplication, stop));
  if (request.from_time() > reading.end_time && !reading.end.has_failure()) {
    return absl::InvalidArgumentError(
        fmt::format("there is nothing to play from time {}: the replication ends at {}",
                    Exact(request.from_time()), Exact(reading.end_time)));
  }
  ReplayPage page = {.end = reading.end};
  const double to = reading.recorder.to();
  if (to < reading.end_time && (!request.has_to_time() || to < request.to_time())) page.cut_at = to;
  WritePage(ReplayFiles().at("replay.html"),
            reading.TakeWithOutline(spec, request.replication(), /*has_paths=*/false),
            [&](std::string_view text) { page.html += text; });
  return page;
}

}  // namespace manyrun::client
