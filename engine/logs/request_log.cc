// The log `requests`: a row for each request for a resource.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "engine/logs/log_builder.h"
#include "engine/logs/row_sequencer.h"
#include "engine/logs/unit_numbers.h"
#include "engine/stats/estimate.h"

namespace manyrun {
namespace {

struct RequestRow {
  double time;
  uint64_t process;
  std::string_view function;
  std::string resource;
  double priority;
  double amount;
  double unit = kUndefined;
  double granted = kUndefined;
  double released = kUndefined;
  std::string_view outcome;
};

void WriteRequest(const RowSink& sink, const RequestRow& row) {
  const LogCell cells[] = {{0, static_cast<double>(row.process)},
                           {.column = 1, .text = row.function},
                           {.column = 2, .text = row.resource},
                           {3, row.priority},
                           {4, row.amount},
                           {5, row.unit},
                           {6, row.granted},
                           {7, row.released},
                           {.column = 8, .text = row.outcome}};
  sink(row.time, cells);
}

class RequestLog final : public LogBuilder {
 public:
  explicit RequestLog(RowSink sink) : rows_(std::bind_front(WriteRequest, std::move(sink))) {}

  TraceKinds kinds() const override {
    using enum TraceKind;
    return {kRequest, kGrant, kRelease, kCutShort, kHandOver, kEvict, kTimeout, kInterrupt};
  }

  void NextReplication() override { rows_.NextReplication(); }

  void StartReplay() override {
    rows_.StartReplay();
    open_.clear();
    numbers_.clear();
    outcome_of_release_ = kDone;
    handed_over_.clear();
  }

  void Add(const TraceEvent& event) override {
    const auto entry = open_.try_emplace(event.process).first;
    Requests& requests = entry->second;
    switch (event.kind) {
      case TraceKind::kRequest:
        requests.push_back(Open(event));
        break;
      case TraceKind::kGrant:
        handed_over_.empty() ? Grant(event, requests) : TakeOver(event, requests);
        break;
      case TraceKind::kCutShort:
        outcome_of_release_ = "interrupted";
        break;
      case TraceKind::kHandOver:
        outcome_of_release_ = kHandedOver;
        break;
      case TraceKind::kRelease:
        Release(event, requests, std::exchange(outcome_of_release_, kDone));
        break;
      case TraceKind::kEvict:
        Release(event, requests, "evicted");
        break;
      default:
        GiveUp(event, requests, event.kind == TraceKind::kTimeout ? "timed_out" : "interrupted");
    }
    if (requests.empty()) open_.erase(entry);
  }

  bool EndReplay() override {
    for (auto& [process, requests] : open_) {
      while (!requests.empty()) {
        Close(requests, requests.size() - 1, kUndefined,
              requests.back().is_waiting() ? "waiting" : "holding");
      }
    }
    return !rows_.is_scouting();
  }

 private:
  struct Request {
    bool is_waiting() const { return std::isnan(row.granted); }

    uint64_t number;  // Of its row.
    const void* resource;
    RequestRow row;
    UnitRanges units;  // Those that it still holds.
  };
  using Requests = absl::InlinedVector<Request, 1>;  // Of one process, oldest first.

  static constexpr std::string_view kDone = "done";
  static constexpr std::string_view kHandedOver = "handed_over";

  Request Open(const TraceEvent& event) {
    return {.number = rows_.Open(),
            .resource = event.resource,
            .row = {event.time, event.process, event.function, std::string(event.object),
                    event.priority, event.value}};
  }

  static void Hold(Request& request, UnitRanges units, double time) {
    request.units = std::move(units);
    request.row.unit = request.units.front().first;
    request.row.granted = time;
  }

  void Close(Requests& requests, size_t index, double time, std::string_view outcome) {
    Request& request = requests[index];
    request.row.released = time;
    request.row.outcome = outcome;
    rows_.Close(request.number, std::move(request.row));
    requests.erase(requests.begin() + index);
  }

  void Grant(const TraceEvent& event, Requests& requests) {
    auto request = std::find_if(requests.rbegin(), requests.rend(), [&](const Request& each) {
      return each.is_waiting() && each.resource == event.resource;
    });
    if (request == requests.rend()) {
      // A seize_any is listed under its first resource until one serves it.
      request = std::find_if(requests.rbegin(), requests.rend(), std::mem_fn(&Request::is_waiting));
      request->resource = event.resource;
      request->row.resource = event.object;
    }
    Hold(*request, numbers_[event.resource].TakeLowest(event.value), event.time);
  }

  // The units keep their numbers. As at the resource, they count as the receiver's oldest.
  void TakeOver(const TraceEvent& event, Requests& requests) {
    std::ranges::sort(handed_over_, {}, &UnitRange::first);
    Hold(*requests.insert(requests.begin(), Open(event)), handed_over_, event.time);
    handed_over_.clear();
  }

  // As the resource does, it takes the units of the newest requests first.
  void Release(const TraceEvent& event, Requests& requests, std::string_view outcome) {
    const auto numbers = numbers_.try_emplace(event.resource).first;
    double left = event.value;
    for (size_t i = requests.size(); left > 0 && i-- > 0;) {
      Request& request = requests[i];
      if (request.resource != event.resource || request.is_waiting()) continue;
      const UnitRanges freed = TakeHighest(request.units, left);
      left -= CountUnits(freed);
      if (outcome == kHandedOver) {
        handed_over_.insert(handed_over_.end(), freed.begin(), freed.end());
      } else {
        numbers->second.Free(freed);
      }
      if (request.units.empty()) Close(requests, i, event.time, outcome);
    }
    // The resource may now be collected, and another made at its address.
    if (numbers->second.all_free()) numbers_.erase(numbers);
  }

  void GiveUp(const TraceEvent& event, Requests& requests, std::string_view outcome) {
    for (size_t i = requests.size(); i-- > 0;) {
      if (requests[i].is_waiting()) Close(requests, i, event.time, outcome);
    }
  }

  RowSequencer<RequestRow> rows_;
  absl::flat_hash_map<uint64_t, Requests> open_;           // By process.
  absl::flat_hash_map<const void*, UnitNumbers> numbers_;  // By resource.
  std::string_view outcome_of_release_ = kDone;            // Of the next one.
  UnitRanges handed_over_;                                 // Released, and about to be granted.
};

}  // namespace

LogInfo DescribeRequestLog() {
  using enum LogColumn::Type;
  return {"requests",
          {{"process", kInteger},
           {"function", kText},
           {"resource", kText},
           {"priority", kNumber},
           {"amount", kInteger},
           {"unit", kInteger},
           {"granted", kTime},
           {"released", kTime},
           {"outcome", kText}}};
}

std::unique_ptr<LogBuilder> NewRequestLog(RowSink sink) {
  return std::make_unique<RequestLog>(std::move(sink));
}

}  // namespace manyrun
