#ifndef MANYRUN_ENGINE_VM_RUNTIME_OBJECT_FACTORY_H_
#define MANYRUN_ENGINE_VM_RUNTIME_OBJECT_FACTORY_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/metrics/meter.h"
#include "engine/objects/world.h"
#include "engine/process/value.h"
#include "engine/vm/runtime/binding.h"
#include "engine/vm/runtime/program_image.h"
#include "engine/vm/values/cell_operations.h"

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

// Makes a model's objects from the arguments of their constructors, and names them.
class ObjectFactory {
 public:
  ObjectFactory(const ProgramImage& image, World& world) : image_(image), world_(world) {}

  // Objects take their names from `layout`. If that is null, as in a survey, they get their names
  // from Name, and Found lists them.
  void Reset(const Layout* layout);

  Value NewResource(int32_t declaration, Value capacity, bool overtime, Preempt preempt);
  Value NewContainer(int32_t declaration, double capacity, double initial);
  Value NewStore(int32_t declaration, double capacity);
  Value NewSignal(int32_t declaration);
  Value NewTally(int32_t declaration, Value quantiles);
  Value NewCounter(int32_t declaration);
  Value NewLevel(int32_t declaration, double initial);
  Value NewSchedule(const Cell& values, Value step, Value period);

  // Names the new objects in a value that is being assigned to `name`.
  void Name(Value value, const std::string& name) {
    if (layout_ == nullptr) NameWithin(value, name);
  }

  std::vector<Layout::Object> Found() const;

  // At the end of the top level: fails the model unless it has made all of the layout's objects.
  void CheckComplete() const;

 private:
  struct Declared {
    int32_t declaration;
    const Meter* object;
  };

  Value Declare(int32_t declaration, Meter& object, Observable* observable);
  void NameWithin(Value value, const std::string& name);

  const ProgramImage& image_;
  World& world_;
  const Layout* layout_ = nullptr;
  std::vector<Declared> declared_;
  std::deque<std::string> names_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_OBJECT_FACTORY_H_
