#include "engine/language/assembler.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/diagnostics/internal_error.h"

namespace manyrun::language {

Assembler::Assembler(Program& program)
    : program_(program),
      none_(NewStatic(NoneConstant{}, false)),
      unassigned_(NewStatic(UnassignedConstant{}, false)) {}

void Assembler::BeginFunction(int index) {
  function_ = index;
  program_.functions[index].entry = std::ssize(program_.code);
  top_ = 0;
  is_reachable_ = true;
  follows_dead_handler_ = false;
  places_.assign(1, {});
}

void Assembler::EndFunction() {
  Function& function = program_.functions[function_];
  const bool has_returned = !is_reachable_ && program_.code.back().opcode == Opcode::kReturn;
  is_reachable_ = !has_returned;
  Emit(Opcode::kReturn, function.span, {none_});
  function.length = std::ssize(program_.code) - function.entry;
  if (overflow_.line != 0) return;
  for (int32_t position = std::ssize(program_.code) - 1; position >= function.entry; --position) {
    Instruction& instruction = program_.code[position];
    const std::string_view signature = SignatureOf(instruction.opcode);
    for (size_t i = 0; i < signature.size(); ++i) {
      int32_t& field = instruction.*kInstructionFields[i];
      if (signature[i] != 'j' || field == 0) continue;
      if (places_[field].position == kUnbound) {
        throw InternalError("a jump leads nowhere", program_.info[position].span);
      }
      field = places_[field].position - position;
    }
    ShortenJump(position);
  }
}

// Skips a jump that this one leads to. Later instructions have been resolved.
void Assembler::ShortenJump(int32_t position) {
  Instruction& jump = program_.code[position];
  if (jump.opcode < Opcode::kJump || jump.opcode > Opcode::kJumpUnlessSame) return;
  const int32_t target = position + jump.to;
  const Instruction& next = program_.code.at(target);
  if (next.opcode == Opcode::kJump) {
    jump.to += next.to;
  } else if (jump.opcode == Opcode::kJump &&
             (next.opcode == Opcode::kReturn ||
              (next.opcode == Opcode::kLoop && target + next.to <= position))) {
    const int32_t distance = next.opcode == Opcode::kLoop ? jump.to + next.to : 0;
    jump = next;
    jump.to = distance;
    program_.info[position] = program_.info[target];
  }
}

void Assembler::Emit(Opcode opcode, SourceSpan span, std::span<const int32_t> fields) {
  if (!is_reachable_ && follows_dead_handler_ && opcode == Opcode::kDown) {
    program_.revisions |= kDeadHandlersDropped;
  }
  if (!is_reachable_ || overflow_.line != 0) return;
  if (program_.code.size() == kMaxInstructions) {
    overflow_ = span.line != 0 ? span : SourceSpan{1, 1, 1};
    return;
  }
  Instruction& instruction = program_.code.emplace_back(Instruction{opcode});
  const std::string_view signature = SignatureOf(opcode);
  if (fields.size() + std::ranges::count(signature, '-') != signature.size()) {
    throw InternalError("an instruction has the wrong number of operands", span);
  }
  auto field = fields.begin();
  for (size_t i = 0; i < signature.size(); ++i) {
    if (signature[i] == 'j') places_.at(*field).is_used = true;
    if (signature[i] != '-') instruction.*kInstructionFields[i] = *field++;
  }
  program_.info.push_back(
      {span, function_, open_handlers_.empty() ? -1 : open_handlers_.back(), inlined_call_});
  is_reachable_ = FallsThrough(opcode);
}

void Assembler::Move(Operand to, Operand from, SourceSpan span) {
  if (to != from) Emit(Opcode::kMove, span, {to, from});
}

Label Assembler::NewLabel() {
  places_.emplace_back();
  return std::ssize(places_) - 1;
}

Label Assembler::NewEntry() {
  const Label label = NewLabel();
  places_[label].is_used = is_reachable_;
  return label;
}

void Assembler::Bind(Label label) {
  // A jump to the next instruction. Nothing leads to the place after it, or that could be reached.
  if (!is_reachable_ && program_.code.back().opcode == Opcode::kJump &&
      program_.code.back().to == label) {
    program_.code.pop_back();
    program_.info.pop_back();
  }
  places_[label].position = std::ssize(program_.code);
  is_reachable_ |= places_[label].is_used;
}

int Assembler::BeginHandler(Operand exception, int32_t catches) {
  // Nothing jumps into a `try`, so if its start is dead then so is all of it.
  if (!is_reachable_) return open_handlers_.emplace_back(kDeadHandler);
  if (!open_handlers_.empty()) catches |= program_.handlers.at(open_handlers_.back()).catches;
  open_handlers_.push_back(std::ssize(program_.handlers));
  program_.handlers.push_back({.exception = exception, .catches = catches});
  return open_handlers_.back();
}

void Assembler::EndHandler() { open_handlers_.pop_back(); }

void Assembler::BindHandler(int handler) {
  if (handler == kDeadHandler) {
    follows_dead_handler_ = true;
    return;
  }
  program_.handlers.at(handler).entry = std::ssize(program_.code);
  is_reachable_ = true;
}

void Assembler::Note(Revision revision) {
  if (is_reachable_) program_.revisions |= revision;
}

void Assembler::BeginInlined(int32_t function, SourceSpan span) {
  program_.inlined_calls.push_back({function, span, inlined_call_});
  inlined_call_ = std::ssize(program_.inlined_calls) - 1;
}

void Assembler::EndInlined() { inlined_call_ = program_.inlined_calls[inlined_call_].outer; }

Operand Assembler::Allocate(int count) {
  SetTop(top_ + count);
  return top_ - count;
}

void Assembler::SetTop(Operand top) {
  top_ = top;
  int32_t& stack_size = program_.functions[function_].stack_size;
  stack_size = std::max(stack_size, top);
}

Operand Assembler::NewStatic(StaticValue value, bool is_global) {
  program_.statics.push_back({std::move(value), is_global});
  return ~static_cast<Operand>(program_.statics.size() - 1);
}

Operand Assembler::Number(double number) {
  const auto [entry, is_new] = numbers_.try_emplace(std::bit_cast<uint64_t>(number));
  if (is_new) entry->second = NewStatic(number, false);
  return entry->second;
}

Operand Assembler::Constant(const StaticValue& value) {
  if (const double* number = std::get_if<double>(&value)) return Number(*number);
  return std::holds_alternative<NoneConstant>(value) ? none_ : NewStatic(value, false);
}

Operand Assembler::NewGlobal() { return NewStatic(UnassignedConstant{}, true); }

int32_t Assembler::TextIndex(const std::string& text) {
  const auto [entry, is_new] = texts_.emplace(text, std::ssize(texts_));
  if (is_new) program_.texts.push_back(text);
  return entry->second;
}

int32_t Assembler::FormatIndex(Format format) {
  program_.formats.push_back(std::move(format));
  return std::ssize(program_.formats) - 1;
}

}  // namespace manyrun::language
