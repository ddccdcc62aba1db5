#include "engine/vm/runtime/program_image.h"

#include <algorithm>
#include <string>
#include <utility>
#include <variant>

#include "engine/replication/model_error.h"
#include "engine/vm/runtime/parameter_pool.h"

namespace manyrun::vm {

ProgramImage::ProgramImage(std::shared_ptr<const Program> program)
    : program_(std::move(program)),
      code_(program_->code),
      parameter_pool_(std::make_shared<ParameterPool>()),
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
      statics_.push_back(constant_cells_.NewList(**list));
    } else if (const auto* member = std::get_if<MemberConstant>(&value)) {
      statics_.push_back(AddMember(*member));
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      statics_.push_back(constant_strings_.Add(*text, /*is_constant=*/true).AsValue());
    } else {
      statics_.push_back(std::holds_alternative<NoneConstant>(value) ? Value::None()
                                                                     : Value::Unassigned());
    }
  }
}

Value ProgramImage::AddMember(const MemberConstant& member) {
  const auto string = [this](const std::string& text) {
    return constant_strings_.Add(text, /*is_constant=*/true).AsValue();
  };
  const Cell& cell = constant_cells_.New(kFirstRecordShape + member.record,
                                         program_->records[member.record].fields.size());
  std::ranges::fill(cell.span(), Value::Unassigned());
  const auto* const number = std::get_if<double>(&member.value);
  cell.items[0] = string(member.name);
  cell.items[1] = number != nullptr ? Value(*number) : string(std::get<std::string>(member.value));
  return members_[{member.record, member.name}] = cell.AsValue();
}

Value ProgramImage::MemberOf(int32_t record, const std::string& name) const {
  const auto found = members_.find(std::pair(record, name));
  if (found == members_.end()) Fail("the enum's member `{}` is never defined", name);
  return found->second;
}

}  // namespace manyrun::vm
