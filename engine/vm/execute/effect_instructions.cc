#include "engine/vm/execute/effect_instructions.h"

#include <fmt/format.h>

#include <cstddef>
#include <string>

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
                          .origin = &call});
}

void TraceCall(Runtime& vm, const Process& process, const Meter& object, const char* method,
               std::optional<double> argument) {
  const std::string shown = argument ? fmt::format("{:g}", *argument) : "";
  vm.scheduler().WriteTrace(TraceKind::kChange, &process, object.name, argument.value_or(0),
                            fmt::format("{}.{}({})", object.name, method, shown));
}

}  // namespace manyrun::vm::instructions
