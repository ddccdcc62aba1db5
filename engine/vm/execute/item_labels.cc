// The part of LambdaEvaluator that serves the index of a store.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "engine/bytecode/lambda_facts.h"
#include "engine/vm/execute/callbacks.h"
#include "engine/vm/execute/lambda_evaluator.h"
#include "engine/vm/execute/watch_instructions.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/runtime/unwinding.h"
#include "engine/vm/values/sort_key.h"

namespace manyrun::vm {
namespace {

using Comparison = SortKeyWriter::Comparison;

// The store must hear of a change as a subscriber, and also as it does for any filter.
constexpr uint8_t kWatchedByIndex = kWatchedByCondition | kWatchedByFilter;

const LambdaFacts* FactsOfLambda(const Runtime& vm, int32_t lambda) {
  return lambda != kNoFunction ? vm.program().functions[lambda].facts.get() : nullptr;
}

// Adds the captured variables that the lambda uses.
void AddCaptures(const Runtime& vm, Process& process, int32_t lambda, IndexPlan& plan) {
  const Function& function = vm.program().functions[lambda];
  for (int32_t i = 1; i < function.arity; ++i) {
    if ((function.facts->used_parameters >> std::min(i, 63) & 1) == 0) continue;
    const Value value = FrameOf(process)[RunOf(ResumePoint(process)[-1]) + i];
    // A wrapper that has many parameters cannot tell which of them it uses.
    if (!function.facts->is_wrapper || i >= 63 || !value.Is(Value::Kind::kCell) ||
        !vm.values.ClassOf(*value.pointer<Cell>())->is_function()) {
      plan.captures.push_back(value);
      continue;
    }
    // A closure or a bound method is made afresh for each call, so what it holds stands for it.
    const Cell& closure = *value.pointer<Cell>();
    plan.captures.push_back(Value(static_cast<double>(closure.shape)));
    plan.captures.insert(plan.captures.end(), closure.span().begin(), closure.span().end());
  }
}

// `side` is what one side of the filter gave.
void WriteGroup(const Runtime& vm, const LambdaFacts& filter, Value side, IndexLabel& label) {
  if (side.Is(Value::Kind::kNone)) {
    label.kind = IndexLabel::Kind::kNoGroup;
    return;
  }
  SortKeyWriter writer(vm.values, label.group);
  uint64_t by_identity = filter.by_identity;
  for (const Value part : side.pointer<Cell>()->span()) {
    const auto comparison = (by_identity & 1) != 0 ? Comparison::kIdentity : Comparison::kEquality;
    if (!writer.Write(part, comparison)) label.kind = IndexLabel::Kind::kUnknown;
    by_identity >>= 1;
  }
}

void WriteKey(Runtime& vm, Value key, IndexLabel& label) {
  SortKeyWriter writer(vm.values, label.key);
  if (!writer.Write(key, Comparison::kOrder)) label.kind = IndexLabel::Kind::kUnknown;
  label.key_form = writer.form();
  if (!writer.has_read_contents()) return;
  const uint8_t outer = std::exchange(vm.watcher, kWatchedByCondition);
  WatchOperands(vm, Opcode::kOrder, key, Value::None(), Read::kNoInput);
  vm.watcher = outer;
}

}  // namespace

bool LambdaEvaluator::PlanIndex(Process& process, IndexPlan& plan) {
  const Instruction& call = ResumePoint(process)[-1];
  const LambdaFacts* const filter = FactsOfLambda(vm_, call.c);
  const LambdaFacts* const key = FactsOfLambda(vm_, call.d);
  plan.call = &call;
  plan.has_key = key != nullptr;
  if (plan.sorts ? key == nullptr || key->reads_unwatched : filter == nullptr) return false;
  if (filter != nullptr && filter->reads_unwatched) return false;
  // The best item is first in its group only if they all pass.
  plan.is_split = filter != nullptr && filter->item_side != kNoFunction &&
                  (filter->is_split_exact || !plan.sorts);
  plan.is_exact = !plan.is_split || filter->is_split_exact;

  if (plan.sorts) AddCaptures(vm_, process, call.d, plan);
  if (filter != nullptr && !plan.is_split) AddCaptures(vm_, process, call.c, plan);
  return true;
}

// An error is left for the store to meet again, if the get really does come to that item.
IndexLabel LambdaEvaluator::LabelItem(Process& process, const IndexPlan& plan, Value item) {
  IndexLabel label;
  CallbackFrame frame(vm_, process);
  const Instruction& call = frame.instruction();
  frame.SetFirstArgument(item);
  const WorkCounter::Speculation speculation(vm_.work());
  try {
    if (plan.is_split) {
      const LambdaFacts& filter = *FactsOfLambda(vm_, call.c);
      WriteGroup(vm_, filter, frame.Evaluate(filter.item_side, kWatchedByIndex), label);
    } else if (call.c != kNoFunction && frame.Evaluate(call.c, kWatchedByIndex).number() == 0) {
      label.kind = IndexLabel::Kind::kNoGroup;
    }
    if (plan.sorts && label.kind == IndexLabel::Kind::kGroup) {
      WriteKey(vm_, frame.Evaluate(call.d, kWatchedByCondition), label);
    }
  } catch (const LocatedError&) {
    label.kind = IndexLabel::Kind::kUnknown;
  }
  return label;
}

IndexLabel LambdaEvaluator::LabelGet(Process& process, const IndexPlan& plan) {
  IndexLabel label;
  if (!plan.is_split) return label;
  CallbackFrame frame(vm_, process);
  const LambdaFacts& filter = *FactsOfLambda(vm_, frame.instruction().c);
  const WorkCounter::Speculation speculation(vm_.work());
  try {
    WriteGroup(vm_, filter, frame.Evaluate(filter.waiter_side, kWatchedByIndex), label);
  } catch (const LocatedError&) {
    label.kind = IndexLabel::Kind::kUnknown;
  }
  return label;
}

}  // namespace manyrun::vm
