#ifndef MANYRUN_ENGINE_VM_RUNTIME_OBJECT_NAMER_H_
#define MANYRUN_ENGINE_VM_RUNTIME_OBJECT_NAMER_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/bytecode/program.h"
#include "engine/metrics/meter.h"
#include "engine/objects/world.h"
#include "engine/process/observable.h"
#include "engine/process/value.h"
#include "engine/replication/model_error.h"
#include "engine/vm/runtime/binding.h"
#include "engine/vm/runtime/rehearsal.h"

namespace manyrun::vm {

// Names the objects that the top level makes, and checks them against the scenario's layout.
//
// A name comes from `name=`, or else from an assignment such as `beds = [Resource(1), ...]`, or
// else from the object's path once the top level has ended. Until then the object borrows the name
// that is expected of it. If the layout's objects are fixed, those names are simply trusted.
class ObjectNamer {
 public:
  ObjectNamer(const Program& program, World& world);

  // `layout` is null in a survey, and `rehearsal` may be null. Both must outlast the replication.
  void Reset(const Layout* layout, const Rehearsal* rehearsal);

  // `gauges` may be null. `quantiles` must last as long as the object.
  void Add(int32_t declaration, Meter& object, Observable* gauges,
           std::span<const double> quantiles = {});

  void SetName(Meter& object, std::string_view name);

  // Names the new objects in a value that is being assigned to `variable`.
  void NameAssigned(Value value, const std::string& variable) {
    if (!trusts_layout_) NameWithin(value, name_ = variable);
  }

  // At the end of the top level: completes the names. Unless there is a fault, it then gives the
  // recorder the objects that have metrics, in the layout's order. `statics` is indexed by operand.
  std::optional<NamingFault> Finish(const Value* statics);

  // Gives the recorder the objects that have metrics, in the order that they were made.
  void RecordAsMade();

  std::vector<Layout::Object> Found() const;

  // What to call an object that has no name, such as "Store of line 12".
  std::string_view PlaceholderOf(int32_t declaration) const {
    return declarations_[declaration].placeholder;
  }

 private:
  struct Declaration {
    std::string_view kind;  // Such as "Store".
    SourceSpan span;
    std::string placeholder;
    bool has_metrics = false;
  };

  struct Made {
    Meter* object;
    int32_t declaration;
    bool is_named;
    std::span<const double> quantiles;
  };

  // Its own or a borrowed one.
  bool HasName(const Made& made) const {
    return made.object->name.data() != PlaceholderOf(made.declaration).data();
  }

  void Give(Made& made, std::string_view name);
  void NameWithin(Value value, std::string& name);
  std::optional<NamingFault> NameByPaths(const Value* statics);
  std::optional<NamingFault> FindDuplicate() const;
  std::optional<NamingFault> RecordAsInLayout();
  NamingFault FaultOf(const Made& made, std::string message, std::string hint) const;
  NamingFault DuplicateFault(const Made& first, const Made& second) const;

  const Program& program_;
  World& world_;
  std::vector<Declaration> declarations_;

  const Layout* layout_ = nullptr;
  const Rehearsal* rehearsal_ = nullptr;
  std::span<const Layout::Object> expected_;  // Emptied once an object is not the one expected.
  bool trusts_layout_ = false;
  std::vector<Made> made_;  // Indexed by Meter::place.
  size_t unnamed_ = 0;
  std::deque<std::string> names_;  // Those that were not as expected.
  // Scratch space.
  std::string name_;
  std::vector<const Made*> in_layout_order_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_OBJECT_NAMER_H_
