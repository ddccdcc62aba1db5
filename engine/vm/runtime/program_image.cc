#include "engine/vm/runtime/program_image.h"

#include <string>
#include <utility>
#include <variant>

namespace manyrun::vm {

ProgramImage::ProgramImage(std::shared_ptr<const Program> program)
    : program_(std::move(program)),
      code_(program_->code),
      set_by_functions_(FindGlobalsThatFunctionsSet(*program_)) {
  for (size_t i = 0; i < code_.size(); ++i) {
    code_[i].opcode = program_->info[i].specialized.value_or(code_[i].opcode);
  }
  for (auto index = static_cast<Operand>(program_->statics.size()); index-- > 0;) {
    const auto& [value, is_global] = program_->statics[index];
    if (is_global) globals_.push_back(~index);
    if (const auto* number = std::get_if<double>(&value)) {
      statics_.emplace_back(*number);
    } else if (const auto* list = std::get_if<std::shared_ptr<const NumberList>>(&value)) {
      statics_.push_back(constant_lists_.emplace_back(**list).value());
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      statics_.push_back(constant_strings_.Add(*text, /*is_constant=*/true).AsValue());
    } else {
      statics_.push_back(std::holds_alternative<NoneConstant>(value) ? Value::None()
                                                                     : Value::Unassigned());
    }
  }
}

}  // namespace manyrun::vm
