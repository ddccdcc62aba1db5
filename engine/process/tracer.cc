#include "engine/process/tracer.h"

#include <fmt/format.h>

#include "engine/process/process_handle.h"
#include "engine/process/process_type.h"

namespace manyrun {

void Tracer::Write(TraceEvent& event, const Process* process) {
  const TraceKind kind = event.kind;
  if (kind == TraceKind::kSpawn) {
    // An arrival has no parent: the process that ran before it has blocked.
    if (Wants(kind) && last_run_ != nullptr && last_run_->state == Actor::State::kRunning) {
      event.parent = numbers_.at(last_run_);
    }
    numbers_[process] = ++spawned_;
  }
  if (kind == TraceKind::kRun) last_run_ = process;
  if (kind == TraceKind::kEnd) last_run_ = nullptr;
  if (!Wants(kind)) return;

  if (process != nullptr) {
    event.line = evaluator_.LineOf(*process);
    event.file = evaluator_.FileOf(*process);
  }
  if (process != nullptr && (process->flags & Process::kScript) == 0) {
    event.process = numbers_.at(process);
    event.function = TypeOf(*process)->name;
  }
  event.cells = cells_;
  sink_.write(event);
  cells_.clear();
}

std::string Tracer::NameOf(const Process& process) const {
  const auto found = numbers_.find(&process);
  if (found == numbers_.end()) return "the top level";
  return fmt::format("{}#{}", TypeOf(process)->name, found->second);
}

}  // namespace manyrun
