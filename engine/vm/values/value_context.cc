#include "engine/vm/values/value_context.h"

#include <array>

#include "engine/replication/model_error.h"

namespace manyrun::vm {

ValueContext::ValueContext(const Program& program, Heap& heap, Conditions& conditions,
                           ProcessScheduler& scheduler)
    : program(program),
      heap(heap),
      conditions(conditions),
      scheduler(scheduler),
      has_methods(!MethodsOf(program).empty()) {}

void Descent::FailTooDeep() {
  FailWithHint(
      "if objects refer to each other, use `is`, or leave the link out with "
      "`field(compare=False, repr=False)`",
      "this value contains itself, or is nested more than {} deep", double{kMaxDepth});
}

std::string DescribeType(const ValueContext& context, Value value) {
  if (value.is_number()) return "a number";
  if (value.Is(Value::Kind::kString)) return "a string";
  if (value.Is(Value::Kind::kProcess)) return "a process";
  if (value.Is(Value::Kind::kObject)) return "a simulation object";
  if (!value.Is(Value::Kind::kCell)) return "None";
  const Cell& cell = *value.pointer<Cell>();
  const RecordType* const type = context.ClassOf(cell);
  if (type == nullptr) return std::array{"a list", "a tuple", "a dict", "a set"}[cell.shape];
  if (type->is_function()) return "a function";
  return "an object of class `" + type->name + "`";
}

}  // namespace manyrun::vm
