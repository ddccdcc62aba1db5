#include "engine/vm/execute/effect_instructions.h"

#include <cstddef>
#include <string>
#include <vector>

#include "engine/diagnostics/suggest.h"
#include "engine/vm/runtime/name_text.h"
#include "engine/vm/values/string_table.h"

namespace manyrun::vm::instructions {

void StartArrivals(Runtime& vm, const Instruction& call, const Value* arguments, Value rate,
                   double until) {
  ProcessType* const type = vm.type_of_function[call.a];
  vm.world.StartArrivals({.type = type,
                          .arguments = {arguments, static_cast<size_t>(type->shape().arity)},
                          .rate = rate.number(),
                          .schedule = rate.is_number() ? nullptr : &As<Schedule>(rate),
                          .until = until,
                          .stream = vm.draws.NewArrivalStream(call.e),
                          .origin = &call,
                          .site = call.e});
}

void SetState(Runtime& vm, const Process& process, StateVariable& state, Value value) {
  if (!state.Enter(value)) {
    const std::string label = LabelOf(vm.program(), /*int_enum=*/-1, value).value_or("");
    std::vector<std::string> labels;
    for (const StateVariable::Option& option : state.options()) labels.push_back(option.label);
    const std::optional<std::string> nearest = NearestName(label, labels);
    throw ModelError{
        fmt::format("`{}` has no state {}", state.name, QuotedName(label)),
        nearest ? "did you mean " + QuotedName(*nearest) + "?" : "list it where the State is made"};
  }
  if (!vm.scheduler().tracing()) return;
  vm.scheduler().WriteTrace(TraceKind::kChange, &process, state.name,
                            static_cast<double>(&state.current() - state.options().data()),
                            fmt::format("{}.set({})", state.name, state.current().label));
}

void TraceCall(Runtime& vm, const Process& process, const Meter& object, const char* method,
               std::optional<double> argument) {
  vm.scheduler().WriteTrace({.kind = TraceKind::kChange,
                             .object = object.name,
                             .value = argument.value_or(0),
                             .method = method,
                             .has_argument = argument.has_value()},
                            &process);
}

void AddLogCell(Runtime& vm, int32_t column, Value value) {
  // The checker lets in no cell but a member of an Enum, whose first field is its name.
  if (value.Is(Value::Kind::kCell)) value = value.pointer<Cell>()->items[0];
  manyrun::LogCell cell = {.column = column};
  if (value.is_number()) cell.number = value.number();
  if (value.Is(Value::Kind::kString)) cell.text = TextOf(value);
  if (value.Is(Value::Kind::kObject)) cell.text = value.pointer<Meter>()->name;
  vm.scheduler().tracer().AddCell(cell);
}

void TraceSetPriority(Runtime& vm, const Process& caller, const Process& process, double priority) {
  const std::string name = vm.scheduler().tracer().NameOf(process);
  vm.scheduler().WriteTrace(TraceKind::kChange, &caller, {}, priority,
                            fmt::format("{}.set_priority({:g})", name, priority));
}

}  // namespace manyrun::vm::instructions
