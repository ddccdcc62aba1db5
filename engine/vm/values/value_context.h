#ifndef MANYRUN_ENGINE_VM_VALUES_VALUE_CONTEXT_H_
#define MANYRUN_ENGINE_VM_VALUES_VALUE_CONTEXT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "engine/bytecode/program.h"
#include "engine/process/conditions.h"
#include "engine/process/process_scheduler.h"
#include "engine/process/value.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/heap.h"

namespace manyrun::vm {

// Runs a class's `__lt__`, `__eq__`, `__str__` or `__repr__` in the middle of an instruction.
class MethodCaller {
 public:
  // `other` is None for a method that takes only `self`. The call may allocate, and so collect, and
  // may change any list. It must keep its arguments alive.
  virtual Value Call(int32_t function, Value self, Value other) = 0;

 protected:
  ~MethodCaller() = default;
};

// What operations on values need of the replication.
struct ValueContext {
  ValueContext(const Program& program, Heap& heap, Conditions& conditions,
               ProcessScheduler& scheduler);

  void Spend(size_t steps) { scheduler.work().SpendWithoutPause(static_cast<int64_t>(steps)); }

  // Null unless it is an object of a class.
  const RecordType* ClassOf(const Cell& cell) const {
    return cell.shape >= kFirstRecordShape ? &program.records[cell.shape - kFirstRecordShape]
                                           : nullptr;
  }

  const Program& program;
  Heap& heap;
  Conditions& conditions;
  ProcessScheduler& scheduler;
  const bool has_methods;           // Whether any class has a method for `methods` to call.
  MethodCaller* methods = nullptr;  // It must be set if any has.
  int depth = 0;                    // See Descent.
};

// One level of a walk into nested cells, which may be cyclic. It fails the model before the walk
// can overflow the stack, and keeps the cells alive whatever a method does to their owners.
class Descent {
 public:
  static constexpr int kMaxDepth = 1000;

  Descent(ValueContext& context, const Cell& cell) : Descent(context, cell, cell) {}
  Descent(ValueContext& context, const Cell& left, const Cell& right) : context_(context) {
    if (context.depth >= kMaxDepth) [[unlikely]] {
      FailTooDeep();
    }
    if (context.has_methods) [[unlikely]] {
      left_.emplace(context.heap, left.AsValue());
      right_.emplace(context.heap, right.AsValue());
    }
    ++context.depth;
  }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() { --context_.depth; }

 private:
  [[noreturn, gnu::cold]] static void FailTooDeep();

  ValueContext& context_;
  std::optional<Heap::Root> left_;
  std::optional<Heap::Root> right_;
};

// How an error names the value's type: "a list", "None" or "an object of class `Ward`".
std::string DescribeType(const ValueContext& context, Value value);

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_VALUE_CONTEXT_H_
