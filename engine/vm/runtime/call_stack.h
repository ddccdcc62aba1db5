// How the calls of a process are linked.
//
// The register below a frame is its link. An ordinary call, or an instruction that has a callback,
// leaves its own address there. Read as a double, that is a tiny number, so the collector passes
// over it.
//
// The functions of a cycle share one frame. While one of them has called another, the link is a
// tuple that serves as a stack, and that the collector marks like any other. Each CallInCycle that
// is under way has pushed:
//
//   the link as it was | the registers below the call's run | the depth | the call's address

#ifndef MANYRUN_ENGINE_VM_RUNTIME_CALL_STACK_H_
#define MANYRUN_ENGINE_VM_RUNTIME_CALL_STACK_H_

#include <bit>
#include <cstddef>
#include <cstdint>

#include "engine/bytecode/program.h"
#include "engine/process/value.h"
#include "engine/replication/model_error.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/heap.h"

namespace manyrun::vm {

// The most calls within one cycle that may be under way at once.
inline constexpr double kMaxRecursionDepth = 1'000;

// An instruction, in a call of its function.
struct Activation {
  const Instruction* pc;
  Value* frame;
  const Value* saved = nullptr;  // What it pushed, if a recursive call has taken over its frame.
};

inline void SaveReturnAddress(Value* callee_frame, const Instruction* call) {
  callee_frame[-1] = std::bit_cast<Value>(call);
}

// The caller that left `address` as the link of a frame.
inline Activation CallerAt(Value address, Value* callee_frame) {
  const auto* const call = std::bit_cast<const Instruction*>(address);
  return {call, callee_frame - (call->opcode == Opcode::kCall ? call->b : RunOf(*call))};
}

// For a function that is not recursive.
inline Activation CallerBelow(Value* frame) { return CallerAt(frame[-1], frame); }

// The caller from outside any cycle that shares the frame.
inline Activation CallerOfCycle(Value* frame) {
  const Value link = frame[-1];
  return CallerAt(link.Is(Value::Kind::kCell) ? link.pointer<Cell>()->items[0] : link, frame);
}

inline size_t ValuesPushedBy(const Instruction& call) { return static_cast<size_t>(call.b) + 3; }

inline Activation CallerOf(const Activation& callee) {
  const Value link = callee.saved != nullptr ? *callee.saved : callee.frame[-1];
  if (!link.Is(Value::Kind::kCell)) return CallerAt(link, callee.frame);
  const Cell& stack = *link.pointer<Cell>();
  const Value* const end = callee.saved != nullptr ? callee.saved : stack.items + stack.size;
  const auto* const call = std::bit_cast<const Instruction*>(end[-1]);
  return {call, callee.frame, end - ValuesPushedBy(*call)};
}

// Frees the frame for the callee of a CallInCycle.
inline void SaveFrame(Heap& heap, Value* frame, const Instruction* call) {
  const bool is_first = !frame[-1].Is(Value::Kind::kCell);
  Cell& stack = is_first ? heap.NewCell(kTupleShape, 0) : *frame[-1].pointer<Cell>();
  const size_t start = stack.size;
  const double depth = (is_first ? 0 : stack.items[start - 2].number()) + call->c;
  if (depth > kMaxRecursionDepth) [[unlikely]] {
    FailWithHint("check that the recursion reaches a case that ends it, or write it as a loop",
                 "this recursion is more than {} calls deep", kMaxRecursionDepth);
  }
  heap.Resize(stack, start + ValuesPushedBy(*call));
  Value* to = stack.items + start;
  for (int32_t i = -1; i < call->b; ++i) *to++ = frame[i];
  to[0] = Value(depth);
  to[1] = std::bit_cast<Value>(call);
  frame[-1] = stack.AsValue();
}

// Gives an activation its registers back, if they were saved, and abandons the calls that it made.
inline void RestoreFrame(const Activation& at) {
  if (at.saved == nullptr) return;
  Cell& stack = *at.frame[-1].pointer<Cell>();
  stack.size = static_cast<uint32_t>(at.saved - stack.items);
  for (int32_t i = -1; i < at.pc->b; ++i) at.frame[i] = at.saved[i + 1];
}

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_CALL_STACK_H_
