#include "engine/vm/runtime/runtime.h"

#include <algorithm>
#include <limits>
#include <new>
#include <span>

#include "engine/bytecode/compile_limits.h"

namespace manyrun::vm {

static_assert(language::kMaxStackSize + sizeof(Process) / sizeof(Value) <=
              std::numeric_limits<Process::Slot>::max());

Runtime::Runtime(const ProgramImage& image)
    : image(image),
      heap(scheduler(), image.constant_strings(), [this] { MarkRoots(); }),
      values(image.program(), heap, world.conditions(), scheduler()),
      cells(values),
      strings(values),
      draws(image.program()),
      objects(image, world),
      statics_(image.statics()),
      static_watchers_(statics_.size()) {
  for (const Function& function : program().functions) {
    script_registers_ = std::max(script_registers_, function.stack_size);
    ProcessType*& type = type_of_function.emplace_back();
    if (!function.is_process) continue;
    const ProcessType::Shape shape = {image.EntryOf(function), function.arity, function.stack_size,
                                      function.is_endless};
    type = &types_.emplace_back(shape, scheduler().budget());
    type->name = function.name;
  }
  jit = {.statics = statics(), .static_watchers = static_watchers(), .draw_sites = draws.sites()};
  script_record_ =
      std::make_unique<std::byte[]>(sizeof(Process) + script_registers_ * sizeof(Value));
}

void Runtime::Reset(const Binding& binding, const RunSettings& settings, uint64_t replication,
                    Evaluator& evaluator, const TraceSink* sink) {
  this->binding = &binding;
  heap.Reset();
  world.Reset(settings, evaluator, sink);
  objects.Reset(binding.layout.get());
  draws.Reset(ReplicationAddress(settings.seed, replication, settings.antithetic));
  for (ProcessType& type : types_) {
    type.Reset();
    world.recorder().Add(&type);
  }
  const Value* const first_values = image.statics().data() + statics_.size();
  for (const Operand global : image.globals()) {
    statics()[global] = first_values[global];
    static_watchers()[global] = 0;
  }
  std::fill_n(script().registers(), script_registers_, Value(0.0));
  best_key = Value(0.0);
  in_output = false;
  now_ = &scheduler().engine().Now();
  jit.is_tracing = scheduler().tracing();
  if (!defaults.empty()) defaults.clear();
}

Process& Runtime::StartScript(const Function& function) {
  Process& process = *new (script_record_.get()) Process{};
  process.state = Actor::State::kRunning;
  process.flags = Process::kScript;
  process.frame = process.SlotOf(process.registers());
  process.resume = image.EntryOf(function);
  return process;
}

// All the registers of a live process are marked, even those that it no longer needs, so that no
// register ever points to freed memory.
void Runtime::MarkRoots() {
  const auto mark = [this](Value value) { heap.Mark(value); };
  for (const Operand global : image.globals()) mark(statics()[global]);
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
  mark(best_key);
}

}  // namespace manyrun::vm
