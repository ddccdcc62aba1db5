#include "engine/vm/runtime/runtime.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/compile_limits.h"
#include "engine/vm/runtime/parameters.h"

namespace manyrun::vm {

static_assert(language::kMaxStackSize + sizeof(Process) / sizeof(Value) <=
              std::numeric_limits<Process::Slot>::max());

Runtime::Runtime(const ProgramImage& image)
    : image(image),
      heap(scheduler(), image.constant_strings(), HeapHooks()),
      values(image.program(), heap, world.conditions(), scheduler()),
      cells(values),
      strings(values),
      draws(image.program(), heap, scheduler().budget()),
      objects(image, world, heap),
      statics_(image.statics()),
      static_watchers_(statics_.size()),
      script_(
          std::ranges::max(program().functions | std::views::transform(&Function::stack_size))) {
  for (const int32_t method : MethodsOf(program())) {
    method_registers_ = std::max<size_t>(method_registers_, program().functions[method].stack_size);
  }
  absl::flat_hash_map<std::string_view, ProcessType*> first_of_name;
  for (const Function& function : program().functions) {
    ProcessType*& type = type_of_function.emplace_back();
    if (!function.is_process) continue;
    const bool is_numbered = image.Uses(Opcode::kProcessId);
    const ProcessType::Shape shape = {image.EntryOf(function), function.arity,
                                      function.stack_size + (is_numbered ? 1 : 0),
                                      function.is_endless, is_numbered};
    type = &types_.emplace_back(shape, scheduler().budget());
    type->name = function.name;
    // A part reports through its own objects, and its processes are only its workings.
    if (function.name.starts_with("manyrun.parts.")) continue;
    const auto [first, is_first] = first_of_name.emplace(function.name, type);
    is_first ? reporting_types_.push_back(type) : first->second->Include(*type);
  }
  jit = {.statics = statics(), .static_watchers = static_watchers(), .draw_sites = draws.sites()};
}

void Runtime::Reset(const Binding& binding, const RunSettings& settings, uint64_t replication,
                    Evaluator& evaluator, const TraceSink* sink, const Rehearsal* rehearsal) {
  this->binding = &binding;
  heap.Reset();
  world.Reset(settings, evaluator, sink);
  objects.Reset(binding.layout.get(), rehearsal);
  draws.Reset(ReplicationAddress(settings.seed, replication, settings.antithetic), replication);
  if (settings.controls && !program().sites.empty()) {
    world.controls().Start(settings, program().sites.size(), types_);
    world.recorder().PauseAt(world.controls().slice_end());
    draws.StartSums(world.controls());
  }
  for (ProcessType& type : types_) type.Reset();
  for (ProcessType* type : reporting_types_) world.recorder().Add(type);
  const Value* const first_values = image.statics().data() + statics_.size();
  for (const Operand global : image.globals()) {
    statics()[global] = first_values[global];
    static_watchers()[global] = 0;
  }
  script_.Clear();
  if (!method_records_.empty()) method_records_.clear();
  scan.best_key = Value(0.0);
  notes.filled = 0;
  in_output = false;
  now_ = &scheduler().engine().Now();
  jit.is_tracing = scheduler().tracing();
  for (const StringSet* strings : binding.strings) heap.ShareStrings(*strings);
  for (const auto& [index, parameter] : defaults) {
    for (const StringSet* strings : StringsOf(parameter)) heap.ShareStrings(*strings);
  }
}

void Runtime::ClearScripts() {
  script_.Clear();
  for (ScriptRecord& record : method_records_) record.Clear();
}

ScriptRecord& Runtime::MethodRecord(size_t depth) {
  if (depth == method_records_.size()) {
    ScriptRecord record(method_registers_);
    scheduler().budget().Charge(static_cast<int64_t>(record.bytes()));
    method_records_.push_back(std::move(record));
  }
  return method_records_[depth];
}

Heap::Hooks Runtime::HeapHooks() {
  return {.mark_roots = [this] { MarkRoots(); },
          .mark_values_in =
              [this](const Meter& object) {
                world.transients().ForEachValueIn(object, [this](Value item) { heap.Mark(item); });
              },
          .sweep_objects = [this] { world.SweepTransients(); }};
}

// All the registers of a live process are marked, even those that it no longer needs, so that no
// register ever points to freed memory.
void Runtime::MarkRoots() {
  const auto mark = [this](Value value) { heap.Mark(value); };
  for (const Operand global : image.globals()) mark(statics()[global]);
  std::ranges::for_each(objects.roots(), mark);
  const bool has_transients = world.transients().size() > 0;
  // A process need not keep in a register what it holds or waits for.
  const auto mark_claims = [&](const Process& process) {
    for (const Claim* claim = process.claims; claim != nullptr; claim = claim->older) {
      if (const Meter* const object = claim->target->AsObject()) mark(ValueOf(*object));
    }
  };
  std::ranges::for_each(script_.registers(), mark);
  if (has_transients) mark_claims(script_.process());
  for (ScriptRecord& record : method_records_) std::ranges::for_each(record.registers(), mark);
  for (const ProcessType& type : types_) {
    type.pool().ForEach<Process>([&](Process& process) {
      const std::span registers(process.registers(), type.shape().registers);
      if (process.state == Actor::State::kFree) {
        std::ranges::fill(registers, Value(0.0));
        return heap.CountAsMarked(registers.size());
      }
      heap.MarkAll(registers);
      if (has_transients) mark_claims(process);
    });
  }
  world.ForEachValue(mark);
  world.transients().ForEachToBeServed([&](const Meter& object) { mark(ValueOf(object)); });
  world.unless_calls().ForEachEvent([&](const Meter& event) { mark(ValueOf(event)); });
  mark(scan.best_key);
  for (uint64_t left = notes.filled; left != 0; left &= left - 1) {
    mark(notes.values[std::countr_zero(left)]);
  }
}

}  // namespace manyrun::vm
