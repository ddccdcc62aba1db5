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

// Describes each step of a replication in words. It exists only while a trace is being taken. It
// numbers the processes itself, so that their records need no field for that.
class Tracer {
 public:
  Tracer(const TraceSink& sink, const Evaluator& evaluator) : sink_(sink), evaluator_(evaluator) {}

  // Writes one line about `process`, which may be null. If `text` is empty, the line has the
  // standard wording for its kind.
  void WriteTrace(double now, TraceKind kind, const Process* process, std::string_view object,
                  double value, std::string text);

  // A name such as "customer#12".
  std::string NameOf(const Process& process) const;

 private:
  const TraceSink& sink_;
  const Evaluator& evaluator_;
  uint64_t spawned_ = 0;
  absl::flat_hash_map<const Process*, uint64_t> numbers_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_TRACER_H_
