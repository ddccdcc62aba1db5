#ifndef MANYRUN_ENGINE_PROCESS_TRACER_H_
#define MANYRUN_ENGINE_PROCESS_TRACER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "engine/process/evaluator.h"
#include "engine/process/process.h"
#include "engine/replication/trace.h"

namespace manyrun {

// Puts what happens into words. It exists only while a trace is taken, and keeps the processes'
// numbers itself, so that their records carry nothing for it.
class Tracer {
 public:
  Tracer(const TraceSink& sink, const Evaluator& evaluator) : sink_(sink), evaluator_(evaluator) {}

  // Tells of something that `process` did or underwent; that may be null. `text` is used only by
  // the kinds that have no words of their own.
  void WriteTrace(double now, TraceKind kind, const Process* process, std::string_view object,
                  double value, std::string text);

  // "customer#12"
  std::string NameOf(const Process& process) const;

 private:
  const TraceSink& sink_;
  const Evaluator& evaluator_;
  uint64_t spawned_ = 0;
  absl::flat_hash_map<const Process*, uint64_t> numbers_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_TRACER_H_
