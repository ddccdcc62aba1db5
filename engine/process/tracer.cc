#include "engine/process/tracer.h"

#include <fmt/format.h>

#include <utility>

#include "engine/process/process_handle.h"
#include "engine/process/process_type.h"

namespace manyrun {
namespace {

std::string Words(TraceKind kind, std::string_view object, double value) {
  switch (kind) {
    case TraceKind::kSpawn:
      return "is spawned";
    case TraceKind::kRun:
      return "runs";
    case TraceKind::kWork:
      return fmt::format("works for {:g}", value);
    case TraceKind::kWait:
      return fmt::format("waits for {}", object);
    case TraceKind::kEnd:
      return "ends";
    case TraceKind::kGrant:
      return fmt::format("gets {:g} of {}", value, object);
    case TraceKind::kRelease:
      return fmt::format("releases {:g} of {}", value, object);
    case TraceKind::kEvict:
      return fmt::format("is evicted from {:g} of {}", value, object);
    case TraceKind::kTimeout:
      return "times out";
    case TraceKind::kInterrupt:
      return fmt::format("is interrupted, with cause {:g}", value);
    case TraceKind::kPut:
      return fmt::format("puts {:g} into {}", value, object);
    case TraceKind::kGet:
      return fmt::format("takes {:g} from {}", value, object);
    default:
      return "";
  }
}

}  // namespace

void Tracer::WriteTrace(double now, TraceKind kind, const Process* process, std::string_view object,
                        double value, std::string text) {
  TraceEvent event{.time = now, .kind = kind, .object = std::string(object), .value = value};
  event.text = text.empty() ? Words(kind, object, value) : std::move(text);
  if (process != nullptr) {
    event.line = evaluator_.LineOf(*process);
    event.file = evaluator_.FileOf(*process);
  }
  if (process != nullptr && (process->flags & Process::kScript) == 0) {
    if (kind == TraceKind::kSpawn) numbers_[process] = ++spawned_;
    event.process = numbers_.at(process);
    event.function = TypeOf(*process)->name;
  }
  sink_(std::move(event));
}

std::string Tracer::NameOf(const Process& process) const {
  const auto found = numbers_.find(&process);
  if (found == numbers_.end()) return "the top level";
  return fmt::format("{}#{}", TypeOf(process)->name, found->second);
}

}  // namespace manyrun
