#include "engine/vm/execute/fragment.h"

#include <string>
#include <utility>

#include "engine/vm/execute/cell_instructions.h"
#include "engine/vm/execute/control_instructions.h"
#include "engine/vm/execute/cursor.h"
#include "engine/vm/execute/number_instructions.h"
#include "engine/vm/execute/query_instructions.h"
#include "engine/vm/execute/reads.h"
#include "engine/vm/runtime/unwinding.h"
#include "engine/vm/values/formatting.h"

namespace manyrun::vm {
namespace {

[[gnu::always_inline]] inline Flow Step(Cursor& at, Runtime& vm, uint8_t watcher) {
  switch (vm.image.OpcodeOf(at.pc)) {
#define MANYRUN_CASE(name, ...)                                     \
  case Opcode::k##name:                                             \
    if (watcher != 0) WatchReads<Opcode::k##name>(vm, at, watcher); \
    return instructions::name(at, vm);
    MANYRUN_FRAGMENT_OPCODES(MANYRUN_CASE)
#undef MANYRUN_CASE
    default:
      Fail("this cannot run inside a lambda or a print");
  }
}

}  // namespace

Value RunFragment(Runtime& vm, Process& process, Value* frame, const Instruction* entry,
                  uint8_t watcher) {
  Cursor at{entry, frame, vm.statics(), &process};
  try {
    while (true) {
      vm.work().SpendWithoutPause(2);
      const Flow flow = Step(at, vm, watcher);
      if (flow == Flow::kFragmentEnded) return at.In(at->a);
      if (flow == Flow::kNext) ++at.pc;
    }
  } catch (ModelError& error) {
    throw Locate(vm.image, process, {at.pc, at.frame}, std::move(error));
  }
}

void RunPrint(Runtime& vm, Process& process, Value* frame, const Instruction* print) {
  const WorkCounter before = vm.work();
  std::string text;
  try {
    RunFragment(vm, process, frame, print + 1, 0);
    text = FormatValues(vm.program(), vm.scheduler(), vm.program().formats[print->a],
                        frame + print->b);
  } catch (const LocatedError& failure) {
    text = "print failed: " + failure.diagnostic.message;
  }
  vm.work().Rewind(before);
  const void* const resume = std::exchange(process.resume, print + 1);
  vm.scheduler().WriteTrace(TraceKind::kPrint, &process, {}, 0, text);
  process.resume = resume;
}

}  // namespace manyrun::vm
