// The events that a replication reports when it is traced.

#ifndef MANYRUN_ENGINE_REPLICATION_TRACE_H_
#define MANYRUN_ENGINE_REPLICATION_TRACE_H_

#include <cstdint>
#include <functional>
#include <string>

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
};

struct TraceEvent {
  double time = 0;
  TraceKind kind = TraceKind::kChange;
  uint64_t process = 0;  // From 1, in order of spawning. 0 is the top level, or no process.
  std::string function;  // The function that the process was spawned with.
  int line = 0;          // The line of the model that the process is at, or 0.
  int file = 0;          // That line's SourceSpan::file.
  std::string object;
  double value = 0;
  std::string text;  // What happened, in words, without the process's name: "gets 1 of doctor".
};

using TraceSink = std::function<void(TraceEvent)>;

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_REPLICATION_TRACE_H_
