// The instructions that only the lambdas of blocking calls have.

#include <cstddef>
#include <cstdint>

#include "engine/bytecode/lambda_facts.h"
#include "engine/vm/x86/translator.h"

namespace manyrun::vm::x86 {
namespace {

using Item = StoreItems::Item;

Mem InScan(size_t offset) { return ptr(kRuntime, static_cast<int32_t>(Fields::kScan + offset)); }

// Does what CallbackFrame::Evaluate would for a stage of the scan, up to its jump. It goes to
// `give_up`, with nothing changed, if the limits of work are due to be checked.
void PrepareStage(Emitter& as, size_t stage, const Label& give_up) {
  as.mov(rdx, qword_ptr(kRuntime, Fields::kWorkLeft));
  as.sub(rdx, InScan(stage + offsetof(ItemScan::Stage, work)));
  as.cmp(rdx, -Fields::kSlice);
  as.jl(give_up);
  as.mov(qword_ptr(kRuntime, Fields::kWorkLeft), rdx);
  as.mov(edx, InScan(stage + offsetof(ItemScan::Stage, function)));
  as.mov(InScan(offsetof(ItemScan, running)), edx);
  as.mov(dl, InScan(stage + offsetof(ItemScan::Stage, watcher)));
  as.mov(byte_ptr(kRuntime, Fields::kWatcher), dl);
}

void JumpToStage(Emitter& as, size_t stage) {
  as.db(0x3e);  // The prefix `notrack`, as in SwitchProcess.
  as.jmp(InScan(stage + offsetof(ItemScan::Stage, code)).cloneResized(8));
}

// The usual cases of the loop in LambdaEvaluator::Select, for a lambda that has given `result`.
// For any other, it goes to `give_up`.
void ContinueScan(Emitter& as, LambdaFacts::Role role, const Xmm& result, const Label& give_up) {
  const Label next_item = as.newLabel();
  as.mov(rax, InScan(offsetof(ItemScan, item)));
  as.test(rax, rax);
  as.jz(give_up);
  if (role == LambdaFacts::Role::kFilter) {
    as.vucomisd(result, as.Constant(0));
    as.jp(give_up);
    as.je(next_item);
    as.cmp(InScan(offsetof(ItemScan, key.code)).cloneResized(8), 0);
    as.je(give_up);
    PrepareStage(as, offsetof(ItemScan, key), give_up);
    JumpToStage(as, offsetof(ItemScan, key));
  } else {
    as.vucomisd(result, InScan(offsetof(ItemScan, best_key)));
    as.jp(give_up);  // One of them is NaN, or is not a number at all.
    as.jae(next_item);
    as.mov(InScan(offsetof(ItemScan, best)), rax);
    as.vmovsd(InScan(offsetof(ItemScan, best_key)), result);
  }
  as.bind(next_item);
  as.mov(rax, qword_ptr(rax, offsetof(Item, next)));
  as.cmp(rax, InScan(offsetof(ItemScan, end)));
  as.je(give_up);
  PrepareStage(as, offsetof(ItemScan, first), give_up);
  as.mov(InScan(offsetof(ItemScan, item)), rax);
  as.mov(rax, qword_ptr(rax, offsetof(Item, value)));
  as.mov(SlotOf(0), rax);
  JumpToStage(as, offsetof(ItemScan, first));
}

}  // namespace

void Translator::EndCallback(const Instruction& instruction) {
  const Xmm result = cache_.Number(instruction.a);
  cache_.Flush();
  if (function_.facts != nullptr && function_.facts->role != LambdaFacts::Role::kCondition) {
    const Label give_up = as_.newLabel();
    ContinueScan(as_, function_.facts->role, result, give_up);
    as_.bind(give_up);
  }
  as_.vmovsd(qword_ptr(kRuntime, Fields::kCallbackResult), result);
  is_reachable_ = false;
  Leave(Exit::kCallbackEnded);
}

// A filter only sets a flag on what it reads, so it has nothing to do where that is set already.
void Translator::Watch(const Instruction& instruction) {
  const bool is_of_global = instruction.opcode == Opcode::kWatchGlobal;
  const Reads reads =
      is_of_global ? Reads::kNothing : FactsOf(static_cast<Opcode>(instruction.c)).reads;
  const bool is_of_cell =
      reads == Reads::kField || reads == Reads::kItem || reads == Reads::kLength;
  const Gp cell = is_of_cell ? cache_.Pointer(instruction.a) : Gp();
  const Mem watcher = byte_ptr(kRuntime, Fields::kWatcher);
  as_.cmp(watcher, 0);
  if (!is_of_global && !is_of_cell) {
    as_.jne(SlowPath());
    return;
  }
  const Label done = as_.newLabel();
  as_.je(done);
  as_.cmp(watcher, static_cast<int>(kWatchedByFilter));
  as_.jne(SlowPath());
  if (is_of_global) {
    as_.mov(rax, qword_ptr(kRuntime, Fields::kStaticWatchers));
    as_.test(byte_ptr(rax, instruction.to), static_cast<int>(kWatchedByFilter));
  } else {
    as_.test(cell, cell);
    as_.jz(done);
    as_.test(byte_ptr(cell, offsetof(Cell, watchers)), kWatchedByFilter | Cell::kFrozen);
  }
  as_.jz(SlowPath());
  as_.bind(done);
}

void Translator::Note(const Instruction& instruction) {
  Store(qword_ptr(kRuntime, Fields::kNotes + instruction.b * sizeof(Value)), instruction.a);
  as_.mov(rax, SlotBit(instruction.b));
  as_.or_(qword_ptr(kRuntime, Fields::kFilledNotes), rax);
}

}  // namespace manyrun::vm::x86
