#include "engine/vm/execute/method_runner.h"

#include <string_view>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "engine/replication/model_error.h"
#include "engine/vm/execute/callbacks.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/runtime/unwinding.h"

namespace manyrun::vm {
namespace {

constexpr int64_t kStepsPerMethodCall = 16;
constexpr size_t kMostCallsShown = 20;

}  // namespace

Value MethodRunner::Call(int32_t function, Value self, Value other) {
  const Function& method = vm_.program().functions[function];
  if (method.needs_process) {
    FailWithHint("move that part to another method",
                 "this calls `{}`, which therefore must not wait, release a resource, use `me()`, "
                 "or start or wake a process",
                 std::string_view(method.name));
  }
  if (depth_ == kMaxDepth) {
    FailWithHint("if objects refer to each other, leave the link out of the method",
                 "calls of `{}` are nested more than {} deep", std::string_view(method.name),
                 static_cast<double>(kMaxDepth));
  }
  vm_.work().SpendWithoutPause(kStepsPerMethodCall);
  Process& caller =
      vm_.evaluating != nullptr ? *vm_.evaluating : static_cast<Process&>(vm_.world.current());
  Process& record = vm_.MethodRecord(depth_).Start(vm_.image.EntryOf(method));
  record.born = caller.born;
  record.registers()[0] = self;
  if (method.arity > 1) record.registers()[1] = other;

  ++depth_;
  const absl::Cleanup come_back = [this, outer = std::exchange(vm_.evaluating, &record)] {
    vm_.evaluating = outer;
    --depth_;
  };
  try {
    return RunCallback(vm_, record, method);
  } catch (LocatedError& error) {
    std::vector<CallSite>& calls = error.diagnostic.calls;
    if (calls.size() < kMostCallsShown) {
      const std::vector<CallSite> outer = Locate(vm_.image, caller, {}).diagnostic.calls;
      calls.insert(calls.end(), outer.begin(), outer.end());
    }
    throw;
  }
}

}  // namespace manyrun::vm
