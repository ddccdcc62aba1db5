#ifndef MANYRUN_ENGINE_VM_EXECUTE_QUERY_INSTRUCTIONS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_QUERY_INSTRUCTIONS_H_

#include <span>

#include "engine/objects/container.h"
#include "engine/objects/resource.h"
#include "engine/objects/signal.h"
#include "engine/objects/state.h"
#include "engine/objects/store.h"
#include "engine/process/process_handle.h"
#include "engine/vm/execute/cursor.h"
#include "engine/vm/runtime/metric_lookup.h"
#include "engine/vm/runtime/object_factory.h"

// The queries that read one number from one object.
#define MANYRUN_PROPERTIES(X)                    \
  X(ResourceCapacity, Resource, capacity)        \
  X(ResourceBusy, Resource, busy)                \
  X(ResourceFree, Resource, free)                \
  X(ResourceQueueLength, Resource, queue_length) \
  X(ContainerLevel, Container, level)            \
  X(StoreSize, Store, level)                     \
  X(SignalQueueLength, Signal, waiting)          \
  X(StockCapacity, Stock, capacity)              \
  X(StockQueueLength, Stock, queue_length)       \
  X(EventTriggered, OneShotEvent, triggered)     \
  X(ScheduleValue, Schedule, value)              \
  X(CounterValue, ObservableCounter, value)      \
  X(TallyCount, ObservableTally, count)          \
  X(TallyMean, ObservableTally, mean)            \
  X(LevelValue, ObservableLevel, value)

namespace manyrun::vm::instructions {

#define MANYRUN_PROPERTY(name, Object, getter)                             \
  MANYRUN_INSTRUCTION(name) {                                              \
    return at.Out(static_cast<double>(As<Object>(at.In(at->a)).getter())); \
  }
MANYRUN_PROPERTIES(MANYRUN_PROPERTY)
#undef MANYRUN_PROPERTY

MANYRUN_INSTRUCTION(ResourceBusyTime) {
  return at.Out(As<Resource>(at.In(at->a)).busy_time(vm.Now()));
}

MANYRUN_INSTRUCTION(Now) { return at.Out(vm.Now()); }
MANYRUN_INSTRUCTION(Age) { return at.Out(vm.Now() - at.process->born); }

MANYRUN_INSTRUCTION(Me) {
  return at.Out(vm.heap.HandleOf(*at.process, vm.world.conditions()).AsValue());
}

MANYRUN_INSTRUCTION(Alive) {
  return at.Out(at.NotNone<ProcessHandle>(at->a).process() != nullptr ? 1 : 0);
}

MANYRUN_INSTRUCTION(ProcessId) { return at.Out(at.NotNone<ProcessHandle>(at->a).number()); }
MANYRUN_INSTRUCTION(Replication) { return at.Out(vm.draws.ReplicationNumber()); }
MANYRUN_INSTRUCTION(StateValue) { return at.Out(As<StateVariable>(at.In(at->a)).current().value); }

// A new list of the store's items, in the order in which they would leave.
Value ItemsOf(Runtime& vm, const Store& store);

MANYRUN_INSTRUCTION(StoreItems) { return at.Out(ItemsOf(vm, As<Store>(at.In(at->a)))); }

// A new list of their handles.
Value HandlesOf(Runtime& vm, std::span<Process* const> processes);

MANYRUN_INSTRUCTION(ResourceWaiting) {
  return at.Out(HandlesOf(vm, As<Resource>(at.In(at->a)).Waiting()));
}
MANYRUN_INSTRUCTION(ResourceHolders) {
  return at.Out(HandlesOf(vm, As<Resource>(at.In(at->a)).Holders()));
}

MANYRUN_INSTRUCTION(EventValue) { return at.Out(As<OneShotEvent>(at.In(at->a)).value()); }
MANYRUN_INSTRUCTION(ProcessResult) { return at.Out(at.NotNone<ProcessHandle>(at->a).result); }

MANYRUN_INSTRUCTION(Metric) {
  return at.Out(ReadMetric(vm, vm.program().formats[at->a], at.frame + at->b));
}

MANYRUN_INSTRUCTION(Window) { return at.Out(vm.world.recorder().window().length); }

}  // namespace manyrun::vm::instructions

#endif  // MANYRUN_ENGINE_VM_EXECUTE_QUERY_INSTRUCTIONS_H_
