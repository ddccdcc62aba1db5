#ifndef MANYRUN_ENGINE_PROCESS_TRACER_H_
#define MANYRUN_ENGINE_PROCESS_TRACER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/process/evaluator.h"
#include "engine/process/process.h"
#include "engine/replication/trace.h"

namespace manyrun {

// Reports each step of a replication to a sink. It exists only while a trace or a log is being
// taken. It numbers the processes itself, so that their records need no field for that.
class Tracer {
 public:
  Tracer(const TraceSink& sink, const Evaluator& evaluator) : sink_(sink), evaluator_(evaluator) {}

  bool Wants(TraceKind kind) const { return sink_.kinds.contains(kind); }

  // Whether Write has anything to do for this kind.
  bool Needs(TraceKind kind) const {
    return Wants(kind) || kind == TraceKind::kSpawn || kind == TraceKind::kRun ||
           kind == TraceKind::kEnd;
  }

  // Fills in the fields that describe `process`, which may be null, and reports the event.
  void Write(TraceEvent& event, const Process* process);

  // Adds a cell to the next kRow.
  void AddCell(const LogCell& cell) { cells_.push_back(cell); }

  // A name such as "customer#12".
  std::string NameOf(const Process& process) const;

 private:
  const TraceSink& sink_;
  const Evaluator& evaluator_;
  uint64_t spawned_ = 0;
  absl::flat_hash_map<const Process*, uint64_t> numbers_;
  const Process* last_run_ = nullptr;  // Null once it has ended.
  std::vector<LogCell> cells_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_TRACER_H_
