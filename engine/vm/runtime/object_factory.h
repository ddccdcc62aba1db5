#ifndef MANYRUN_ENGINE_VM_RUNTIME_OBJECT_FACTORY_H_
#define MANYRUN_ENGINE_VM_RUNTIME_OBJECT_FACTORY_H_

#include <cstdint>
#include <span>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/metrics/meter.h"
#include "engine/objects/world.h"
#include "engine/process/value.h"
#include "engine/vm/runtime/binding.h"
#include "engine/vm/runtime/object_namer.h"
#include "engine/vm/runtime/program_image.h"
#include "engine/vm/values/cell_operations.h"
#include "engine/vm/values/heap.h"

namespace manyrun::vm {

// The object that a value refers to. Fails the model if it is None.
template <typename Object>
[[gnu::always_inline]] inline Object& As(Value value) {
  Meter* const meter = value.pointer<Meter>();
  if (meter == nullptr) [[unlikely]] {
    FailNone();
  }
  return static_cast<Object&>(*meter);
}

inline Value ValueOf(const Meter& object) { return {Value::Kind::kObject, &object}; }

Resource::Preemption PreemptionOf(Preempt preempt);

// Makes a model's objects from the arguments of their constructors. Those that the top level makes
// are named, and last to the end. Those made later have no metrics, and are garbage collected,
// except for schedules, which have events of their own.
class ObjectFactory {
 public:
  ObjectFactory(const ProgramImage& image, World& world, Heap& heap)
      : image_(image), world_(world), heap_(heap), namer_(image.program(), world) {}

  // See ObjectNamer::Reset.
  void Reset(const Layout* layout, const Rehearsal* rehearsal);
  void EndTopLevel() { is_top_level_ = false; }

  ObjectNamer& namer() { return namer_; }

  Value NewResource(int32_t declaration, Value capacity, bool overtime, Preempt preempt);
  Value NewContainer(int32_t declaration, double capacity, double initial);
  Value NewStore(int32_t declaration, double capacity);
  Value NewSignal(int32_t declaration);
  Value NewEvent(int32_t declaration);
  Value NewTally(int32_t declaration, Value quantiles);
  Value NewLog(int32_t declaration);
  Value NewCounter(int32_t declaration);
  Value NewLevel(int32_t declaration, double initial);
  Value NewSchedule(const Cell& values, Value step, Value period);
  Value NewWeeklySchedule(const Cell& spans, const Cell& values, double otherwise,
                          const Cell& holidays);
  Value NewState(int32_t declaration, const Cell& states, int32_t int_enum);

  // The values that the top level's objects hold, for the garbage collector.
  std::span<const Value> roots() const { return roots_; }

  // For `name=`. `name` is a string, or None for no name.
  void SetName(Meter& object, Value name);

 private:
  template <typename Object, typename... Arguments>
  Value NewWaitable(int32_t declaration, const Arguments&... arguments);
  void RequireTopLevel(const char* kind) const;
  void AddStatistic(int32_t declaration, Meter& meter, std::span<const double> quantiles = {});
  Value AddSchedule(std::vector<Schedule::Step> steps, double period,
                    Schedule::Scale scale = Schedule::kPlain);

  const ProgramImage& image_;
  World& world_;
  Heap& heap_;
  ObjectNamer namer_;
  std::vector<Value> roots_;
  bool is_top_level_ = true;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_OBJECT_FACTORY_H_
