#include "engine/vm/x86/loops.h"

namespace manyrun::vm::x86 {

Loops::Loops(std::span<const Instruction> code) {
  int32_t latest_suspension = -1;
  int32_t latest_end = -1;
  int32_t latest_head = -1;
  for (int32_t position = 0; position < std::ssize(code); ++position) {
    const Instruction& end = code[position];
    if (Suspends(end.opcode)) latest_suspension = position;
    if (end.opcode != Opcode::kLoop && !ClosesFor(end)) continue;
    const int32_t first = position + end.to;
    const int32_t head = ClosesFor(end) ? position : first;
    // A `while` may go back from several places.
    Loop& loop = (ClosesFor(end) ? fors : whiles)
                     .try_emplace(first, Loop{first, position, true})
                     .first->second;
    loop.last = position;
    if (latest_suspension >= first || (latest_end >= first && latest_head != head))
      loop.is_tight = false;
    latest_end = position;
    latest_head = head;
  }
}

}  // namespace manyrun::vm::x86
