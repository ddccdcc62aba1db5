#include "engine/vm/executable.h"

#include <utility>
#include <variant>

#include "engine/random/distributions.h"
#include "engine/random/draws_ahead.h"
#include "engine/vm/interpreter.h"
#include "engine/vm/quick_forms.h"
#include "engine/vm/steady_sites.h"

namespace manyrun::vm {

Executable::Executable(std::shared_ptr<const Program> program, JitUse jit)
    : program_(std::move(program)),
      code_(program_->code),
      steady_sites_(FindSteadySites(*program_)) {
  for (const Instruction& instruction : code_) used_.set(static_cast<size_t>(instruction.opcode));
  UseQuickForms(*program_, code_);
  JitCode translation = MakeJitCode(*this, jit);
  jit_code_ = std::move(translation.memory);
  for (const auto& [position, offset] : translation.entries) {
    code_[position].opcode = Opcode::kEnterJit;
    code_[position].f = offset;
  }
  for (size_t i = 0; i < code_.size(); ++i) {
    if (DrawsAhead(code_[i])) code_[i].opcode = FusedForm(code().subspan(i));
  }
  Link(code_);
  for (auto index = static_cast<Operand>(program_->statics.size()); index-- > 0;) {
    const auto& [value, is_global] = program_->statics[index];
    if (is_global) globals_.push_back(~index);
    if (const auto* number = std::get_if<double>(&value)) {
      statics_.emplace_back(*number);
    } else if (const auto* list = std::get_if<std::shared_ptr<const NumberList>>(&value)) {
      statics_.push_back(constant_lists_.emplace_back(**list).value());
    } else {
      statics_.push_back(std::holds_alternative<NoneConstant>(value) ? Value::None()
                                                                     : Value::Unassigned());
    }
  }
}

bool Executable::DrawsAhead(const Instruction& instruction) const {
  switch (instruction.opcode) {
#define MANYRUN_CASE(name, signature) \
  case Opcode::k##name:               \
    return manyrun::DrawsAhead::kSuits<dist::name> && IsSteady(instruction.a);
    MANYRUN_DRAW_OPCODES(MANYRUN_CASE)  // NOLINT(bugprone-branch-clone)
#undef MANYRUN_CASE
    default:
      return false;
  }
}

}  // namespace manyrun::vm
