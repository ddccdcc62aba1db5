#include "engine/vm/execute/lambda_evaluator.h"

#include <algorithm>
#include <cstdint>

#include "absl/cleanup/cleanup.h"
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
  const auto stage_of = [this](int32_t function, uint8_t watcher) {
    const Function& lambda = vm_.program().functions[function];
    const void* const code = function != kNoFunction ? vm_.image.EntryOf(lambda)->code : nullptr;
    return ItemScan::Stage{code, lambda.work, function, watcher};
  };
  const int32_t where = frame.instruction().c;
  ItemScan& scan = vm_.scan;
  const absl::Cleanup end_scan = [&scan] { scan.item = nullptr; };
  scan.end = end;
  scan.best = nullptr;
  scan.best_key = Value::None();
  scan.key = stage_of(frame.instruction().d, /*watcher=*/0);
  scan.first = where != kNoFunction ? stage_of(where, kWatchedByFilter) : scan.key;
  const ItemScan::Stage* stage = &scan.first;
  for (scan.item = first; scan.item != end;) {
    frame.SetFirstArgument(scan.item->value);
    scan.running = stage->function;
    // Machine code may have moved on to another item, and the other lambda.
    const Value result = frame.Evaluate(stage->function, stage->watcher);
    if (scan.running == where && result.number() != 0) {
      if (scan.key.function == kNoFunction) return scan.item;
      stage = &scan.key;
      continue;
    }
    if (scan.running != where &&
        (scan.best == nullptr || Less(vm_.values, result, scan.best_key))) {
      scan.best = scan.item;
      scan.best_key = result;
    }
    scan.item = scan.item->next;
    stage = &scan.first;
  }
  return scan.best;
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
