#include "engine/vm/execute/lambda_evaluator.h"

#include <algorithm>
#include <cstdint>

#include "engine/vm/execute/callbacks.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/runtime/unwinding.h"
#include "engine/vm/values/comparison.h"

namespace manyrun::vm {

bool LambdaEvaluator::ConditionHolds(Process& process) {
  CallbackFrame frame(vm_, process);
  vm_.notes.filled = 0;
  return frame.Evaluate(frame.instruction().a, kWatchedByCondition).number() != 0;
}

const ConditionSignature* LambdaEvaluator::SignatureOf(const Process& process) {
  return signer_.Sign(ResumePoint(process)[-1].a, vm_.world.conditions().subscriptions().reads());
}

void LambdaEvaluator::NoteSharedInput(const Process& process, int input) {
  signer_.NoteShared(ResumePoint(process)[-1].a, input);
}

StoreItems::Item* LambdaEvaluator::Select(Process& process, StoreItems::Item* first,
                                          const StoreItems::Item* end) {
  CallbackFrame frame(vm_, process);
  const int32_t where = frame.instruction().c;
  const int32_t key_of = frame.instruction().d;
  StoreItems::Item* best = nullptr;
  for (StoreItems::Item* item = first; item != end; item = item->next) {
    frame.SetFirstArgument(item->value);
    if (where != kNoFunction && frame.Evaluate(where, kWatchedByFilter).number() == 0) continue;
    if (key_of == kNoFunction) return item;
    const Value key = frame.Evaluate(key_of, /*watcher=*/0);
    if (best == nullptr || Less(vm_.values, key, vm_.best_key)) {
      best = item;
      vm_.best_key = key;
    }
  }
  return best;
}

Value LambdaEvaluator::Gather(Process& process, std::span<const Value> values) {
  const bool is_pair = vm_.image.OpcodeOf(ResumePoint(process) - 1) == Opcode::kGetAny;
  Cell& cell = vm_.heap.NewCell(is_pair ? kTupleShape : kListShape, values.size());
  std::ranges::copy(values, cell.items);
  return cell.AsValue();
}

int LambdaEvaluator::LineOf(const Process& process) const {
  return SpanOf(vm_.image, process).line;
}

int LambdaEvaluator::FileOf(const Process& process) const {
  return SpanOf(vm_.image, process).file;
}

}  // namespace manyrun::vm
