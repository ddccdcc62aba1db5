// The events that a replication reports when it is replayed for a trace or a log.

#ifndef MANYRUN_ENGINE_REPLICATION_TRACE_H_
#define MANYRUN_ENGINE_REPLICATION_TRACE_H_

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string_view>

#include "engine/replication/log_table.h"

namespace manyrun {

// A process is in one state from a kSpawn, kRun, kWork, kWait or kEvict to its next such event,
// or to its kEnd.
enum class TraceKind {
  kSpawn,      // The process was made.
  kRun,        // It starts, or carries on after blocking.
  kWork,       // It starts or resumes a `delay` or `use`, with `value` left.
  kWait,       // It starts to wait, for `object` if there is one.
  kEnd,        // It ended.
  kGrant,      // It got `value` units of `object`.
  kRelease,    // It gave them back.
  kEvict,      // It lost them.
  kTimeout,    // It gave up waiting.
  kInterrupt,  // It was interrupted, with the cause `value`.
  kPut,        // It put `value` into a container, or one item into a store.
  kGet,        // It took that out.
  kChange,     // Anything else: a signal, a breakdown, an observation, the end of warm-up.
  kPrint,      // The model printed `text`.
  // A quantity of `object` is now `value`. `text` names it: "busy", "queue", "capacity" or "level".
  // These events are only for plots.
  kGauge,

  // The rest are only for logs.
  kRequest,   // It asks for `value` units of the resource `object`, or to have them back.
  kCutShort,  // The release that follows ends a `use` before its time.
  kHandOver,  // The release and the grant that follow pass units from one process to another.
  kRow,       // It added `cells` to the Log `object`.
};

class TraceKinds {
 public:
  constexpr TraceKinds(std::initializer_list<TraceKind> kinds) {
    for (const TraceKind kind : kinds) bits_ |= Bit(kind);
  }
  // Those that a trace shows.
  static constexpr TraceKinds OfTrace() {
    TraceKinds kinds = {};
    kinds.bits_ = 2 * Bit(TraceKind::kGauge) - 1;
    return kinds;
  }

  bool contains(TraceKind kind) const { return (bits_ & Bit(kind)) != 0; }

 private:
  static constexpr uint32_t Bit(TraceKind kind) { return uint32_t{1} << static_cast<int>(kind); }

  uint32_t bits_ = 0;
};

// A plain record, with no wording. It only refers to the names that the model has interned. Those
// of functions last as long as the model; a sink must copy any other text that it keeps.
struct TraceEvent {
  double time = 0;
  TraceKind kind = TraceKind::kChange;
  uint64_t process = 0;       // From 1, in order of spawning. 0 is the top level, or no process.
  std::string_view function;  // The function that the process was spawned with.
  int line = 0;               // The line of the model that the process is at, or 0.
  int file = 0;               // That line's SourceSpan::file.
  std::string_view object;
  double value = 0;
  std::string_view text;  // Only of a kPrint, a kGauge, or a kChange that is not a call.

  std::string_view method;         // Of a kChange that is a call on `object`.
  bool has_argument = false;       // Whether that call was given `value`.
  uint64_t parent = 0;             // Of a kSpawn: the process that called `spawn`, or 0.
  const void* resource = nullptr;  // Tells apart resources that have the same name.
  double priority = 0;             // Of an event of a resource: that of the request.
  std::span<const LogCell> cells;  // Of a kRow.
};

struct TraceSink {
  std::function<void(const TraceEvent&)> write;
  TraceKinds kinds = TraceKinds::OfTrace();  // Only these are made.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_REPLICATION_TRACE_H_
