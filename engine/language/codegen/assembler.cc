#include "engine/language/codegen/assembler.h"

#include <span>

namespace manyrun::codegen {

Assembler::Assembler(Program& program, int32_t function, int32_t labels)
    : program_(program),
      function_(function),
      entry_(position()),
      first_handler_(program.handlers.size()),
      positions_(labels),
      latest_bound_(entry_) {}

Label Assembler::NewLabel() {
  positions_.emplace_back();
  return static_cast<Label>(positions_.size() - 1);
}

void Assembler::Bind(Label label) {
  // A jump to the next instruction is not needed.
  if (position() > latest_bound_ && program_.code.back().opcode == Opcode::kJump &&
      program_.code.back().to == label) {
    program_.code.pop_back();
    program_.info.pop_back();
  }
  latest_bound_ = positions_[label] = position();
}

void Assembler::Emit(const Instruction& instruction, InstructionInfo info) {
  info.function = function_;
  program_.code.push_back(instruction);
  program_.info.push_back(info);
}

void Assembler::AddHandler(const Handler& handler) {
  program_.info.back().handler = static_cast<int32_t>(program_.handlers.size());
  program_.handlers.push_back(handler);
}

void Assembler::Finish() {
  for (int32_t at = entry_; at < position(); ++at) {
    Instruction& jump = program_.code[at];
    if (!SignatureOf(jump.opcode).starts_with('j')) continue;
    const int32_t target = positions_[jump.to];
    jump.to = target - at;
    // A jump to a return may as well return.
    if (jump.opcode == Opcode::kJump && IsReturn(program_.code[target].opcode)) {
      jump = program_.code[target];
      program_.info[at].span = program_.info[target].span;
      program_.info[at].inlined_call = program_.info[target].inlined_call;
    }
  }
  for (Handler& handler : std::span(program_.handlers).subspan(first_handler_)) {
    handler.entry = positions_[handler.entry];
  }
  program_.functions[function_].entry = entry_;
  program_.functions[function_].length = position() - entry_;
}

}  // namespace manyrun::codegen
