#ifndef MANYRUN_ENGINE_VM_EXECUTE_METHOD_RUNNER_H_
#define MANYRUN_ENGINE_VM_EXECUTE_METHOD_RUNNER_H_

#include <cstddef>
#include <cstdint>

#include "engine/process/value.h"
#include "engine/vm/values/value_context.h"

namespace manyrun::vm {

class Runtime;

// Runs the methods that comparing and formatting call. The compiler cannot tell where those will be
// needed, so each call under way has a record of its own, and no process needs room for them.
class MethodRunner final : public MethodCaller {
 public:
  // Each level takes room on the C++ stack.
  static constexpr size_t kMaxDepth = 200;

  explicit MethodRunner(Runtime& vm) : vm_(vm) {}

  // Throws LocatedError or Cancelled if the method does, and ModelError if it cannot be called.
  Value Call(int32_t function, Value self, Value other) override;

 private:
  Runtime& vm_;
  size_t depth_ = 0;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_EXECUTE_METHOD_RUNNER_H_
