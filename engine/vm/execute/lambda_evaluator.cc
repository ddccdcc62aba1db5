#include "engine/vm/execute/lambda_evaluator.h"

#include <cstdint>

#include "engine/vm/execute/fragment.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/runtime/unwinding.h"

namespace manyrun::vm {

bool LambdaEvaluator::ConditionHolds(Process& process) {
  const Instruction* const wait = ResumePoint(process) - 1;
  return RunFragment(vm_, process, FrameOf(process), wait + wait->a, kWatchedByCondition)
             .number() != 0;
}

StoreItems::Item* LambdaEvaluator::Select(Process& process, StoreItems::Item* first,
                                          const StoreItems::Item* end) {
  const Instruction* const get = ResumePoint(process) - 1;
  Value* const frame = FrameOf(process);
  const auto apply = [&](int32_t fragment, Value item, uint8_t watcher) {
    frame[get->e] = item;
    return RunFragment(vm_, process, frame, get + fragment, watcher);
  };
  StoreItems::Item* best = nullptr;
  for (StoreItems::Item* item = first; item != end; item = item->next) {
    if (get->c != 0 && apply(get->c, item->value, kWatchedByFilter).number() == 0) continue;
    if (get->d == 0) return item;
    const Value key = apply(get->d, item->value, 0);
    if (best == nullptr || vm_.cells.Less(key, vm_.best_key)) {
      best = item;
      vm_.best_key = key;
    }
  }
  return best;
}

int LambdaEvaluator::LineOf(const Process& process) const {
  return SpanOf(vm_.image, process).line;
}

}  // namespace manyrun::vm
