#include "engine/vm/runtime.h"

#include <algorithm>
#include <limits>
#include <new>
#include <span>

#include "engine/language/limits.h"
#include "engine/vm/fragment.h"
#include "engine/vm/unwinding.h"

namespace manyrun::vm {

static_assert(language::kMaxStackSize + sizeof(Process) / sizeof(Value) <=
              std::numeric_limits<Process::Place>::max());

Runtime::Runtime(const Executable& executable)
    : world(*this),
      executable(executable),
      heap(scheduler(), [this] { MarkRoots(); }),
      cells(heap, world.conditions(), work()),
      draws(executable.program()),
      objects(executable, world),
      statics_(executable.statics()),
      static_watchers_(statics_.size()) {
  for (const Function& function : program().functions) {
    script_registers_ = std::max(script_registers_, function.stack_size);
    ProcessType*& type = type_of_function.emplace_back();
    if (!function.is_process) continue;
    const ProcessType::Shape shape = {executable.EntryOf(function), function.arity,
                                      function.stack_size, function.is_endless};
    type = &types_.emplace_back(shape, scheduler().budget());
    type->name = function.name;
  }
  jit = {.statics = statics(), .static_watchers = static_watchers(), .draw_sites = draws.sites()};
  script_record_ =
      std::make_unique<std::byte[]>(sizeof(Process) + script_registers_ * sizeof(Value));
}

void Runtime::Reset(const Binding& binding, const RunSettings& settings, uint64_t replication,
                    const TraceSink* sink) {
  this->binding = &binding;
  heap.Reset();
  world.Reset(settings, sink);
  objects.Reset(binding.layout.get());
  draws.Reset(ReplicationAddress(settings.seed, replication, settings.antithetic));
  for (ProcessType& type : types_) {
    type.Reset();
    world.recorder().Add(&type);
  }
  const Value* const first_values = executable.statics().data() + statics_.size();
  for (const Operand global : executable.globals()) {
    statics()[global] = first_values[global];
    static_watchers()[global] = 0;
  }
  std::fill_n(script().registers(), script_registers_, Value(0.0));
  best_key_ = Value(0.0);
  in_output = false;
  now_ = &scheduler().engine().Now();
  jit.is_tracing = scheduler().tracing();
  if (!defaults.empty()) defaults.clear();
}

Process& Runtime::StartScript(const Function& function) {
  Process& process = *new (script_record_.get()) Process{};
  process.state = Actor::State::kRunning;
  process.flags = Process::kScript;
  process.frame = process.PlaceOf(process.registers());
  process.resume = executable.EntryOf(function);
  return process;
}

// A live process's registers are all marked, the dead ones too, so none ever dangles.
void Runtime::MarkRoots() {
  const auto mark = [this](Value value) { heap.Mark(value); };
  for (const Operand global : executable.globals()) mark(statics()[global]);
  std::ranges::for_each(std::span(script().registers(), script_registers_), mark);
  for (const ProcessType& type : types_) {
    type.pool().ForEach<Process>([&](Process& process) {
      for (Value& value : std::span(process.registers(), type.shape().registers)) {
        if (process.state == Actor::State::kFree) value = Value(0.0);
        mark(value);
      }
    });
  }
  world.ForEachValue(mark);
  mark(best_key_);
}

bool Runtime::ConditionHolds(Process& process) {
  const Instruction* const wait = ResumePoint(process) - 1;
  return RunFragment(*this, process, FrameOf(process), wait + wait->a, kWatchedByCondition)
             .number() != 0;
}

StoreItems::Item* Runtime::Select(Process& process, StoreItems::Item* first,
                                  const StoreItems::Item* end) {
  const Instruction* const get = ResumePoint(process) - 1;
  Value* const frame = FrameOf(process);
  const auto apply = [&](int32_t fragment, Value item, uint8_t watcher) {
    frame[get->e] = item;
    return RunFragment(*this, process, frame, get + fragment, watcher);
  };
  StoreItems::Item* best = nullptr;
  for (StoreItems::Item* item = first; item != end; item = item->next) {
    if (get->c != 0 && apply(get->c, item->value, kWatchedByFilter).number() == 0) continue;
    if (get->d == 0) return item;
    const Value key = apply(get->d, item->value, 0);
    if (best == nullptr || cells.Less(key, best_key_)) {
      best = item;
      best_key_ = key;
    }
  }
  return best;
}

int Runtime::LineOf(const Process& process) const { return SpanOf(executable, process).line; }

}  // namespace manyrun::vm
