// The log `processes`: a row for each process.

#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/logs/log_builder.h"
#include "engine/logs/row_sequencer.h"
#include "engine/stats/estimate.h"

namespace manyrun {
namespace {

struct ProcessRow {
  double time;
  uint64_t process;
  std::string_view function;
  uint64_t parent;
  double ended = kUndefined;
};

class ProcessLog final : public LogBuilder {
 public:
  explicit ProcessLog(RowSink sink)
      : rows_([sink = std::move(sink)](const ProcessRow& row) {
          const LogCell cells[] = {
              {0, static_cast<double>(row.process)},
              {.column = 1, .text = row.function},
              {2, row.parent != 0 ? static_cast<double>(row.parent) : kUndefined},
              {3, row.ended}};
          sink(row.time, cells);
        }) {}

  TraceKinds kinds() const override { return {TraceKind::kSpawn, TraceKind::kEnd}; }
  void NextReplication() override { rows_.NextReplication(); }

  void StartReplay() override {
    rows_.StartReplay();
    alive_.clear();
  }

  void Add(const TraceEvent& event) override {
    if (event.kind == TraceKind::kSpawn) {
      alive_[event.process] = {rows_.Open(),
                               {event.time, event.process, event.function, event.parent}};
      return;
    }
    auto [number, row] = alive_.extract(event.process).mapped();
    row.ended = event.time;
    rows_.Close(number, row);
  }

  bool EndReplay() override {
    for (const auto& [process, open] : alive_) rows_.Close(open.first, open.second);
    return !rows_.is_scouting();
  }

 private:
  RowSequencer<ProcessRow> rows_;
  absl::flat_hash_map<uint64_t, std::pair<uint64_t, ProcessRow>> alive_;  // With the row's number.
};

}  // namespace

LogInfo DescribeProcessLog() {
  using enum LogColumn::Type;
  return {"processes",
          {{"process", kInteger}, {"function", kText}, {"parent", kInteger}, {"ended", kTime}}};
}

std::unique_ptr<LogBuilder> NewProcessLog(RowSink sink) {
  return std::make_unique<ProcessLog>(std::move(sink));
}

}  // namespace manyrun
