#include "engine/bytecode/disassembler.h"

#include <iterator>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace manyrun {
namespace {

std::string ListText(const NumberList& list) {
  const auto append_list = [](std::string* text, const NumberList& inner) {
    *text += ListText(inner);
  };
  return absl::StrCat("[", absl::StrJoin(list.numbers, ","),
                      absl::StrJoin(list.lists, ",", append_list), "]");
}

std::string InstructionText(const Program& program, const Function& function, int position) {
  const Instruction& instruction = program.code[function.entry + position];
  const std::string_view signature = SignatureOf(instruction.opcode);
  std::string text = absl::StrCat(position, "  ", std::string(FactsOf(instruction.opcode).name));
  for (size_t i = 0; i < signature.size(); ++i) {
    const int32_t field = instruction.*kInstructionFields[i];
    if (IsIntegerField(signature[i])) {
      absl::StrAppend(&text, " ", IntegerText(program, signature[i], field));
    } else if (signature[i] == 'j') {
      absl::StrAppend(&text, " ->", position + field);
    } else if (signature[i] != '-') {
      absl::StrAppend(&text, " ", OperandText(program, field));
    }
  }
  if (const int32_t handler = program.info[function.entry + position].handler; handler >= 0) {
    absl::StrAppend(&text, " (except ->", program.handlers[handler].entry - function.entry, ")");
  }
  return text;
}

}  // namespace

std::string OperandText(const Program& program, Operand operand) {
  if (operand >= 0) return absl::StrCat("r", operand);
  const auto& [value, is_global] = program.statics[~operand];
  if (is_global) return absl::StrCat("g", ~operand);
  if (const double* number = std::get_if<double>(&value)) return absl::StrCat(*number);
  if (const auto* list = std::get_if<std::shared_ptr<const NumberList>>(&value))
    return ListText(**list);
  if (const auto* text = std::get_if<std::string>(&value)) {
    return absl::StrCat("\"", absl::Utf8SafeCHexEscape(*text), "\"");
  }
  if (const auto* member = std::get_if<MemberConstant>(&value))
    return program.records[member->record].name + "." + member->name;
  return std::holds_alternative<NoneConstant>(value) ? "None" : "Unassigned";
}

std::string IntegerText(const Program& program, char letter, int32_t integer) {
  if (letter == 'F' && integer != kNoFunction) return FunctionTitle(program, integer);
  if (letter != 'T' && letter != 'M') return absl::StrCat("#", integer);
  const std::string text =
      letter == 'T' ? program.texts[integer] : absl::StrJoin(program.formats[integer].pieces, "{}");
  return absl::StrCat("'", absl::Utf8SafeCHexEscape(text), "'");
}

std::string FunctionTitle(const Program& program, int32_t index) {
  const Function& function = program.functions[index];
  if (function.is_lambda) {
    return absl::StrCat(function.name, "@", function.span.line, ":", function.span.column);
  }
  return index == 0 ? "top level" : function.name;
}

std::string Disassemble(const Program& program) {
  std::string listing;
  for (int32_t index = 0; index < std::ssize(program.functions); ++index) {
    const Function& function = program.functions[index];
    if (function.length == 0) continue;
    absl::StrAppend(&listing, FunctionTitle(program, index), ": stack ", function.stack_size, "\n");
    for (int position = 0; position < function.length; ++position) {
      absl::StrAppend(&listing, "  ", InstructionText(program, function, position), "\n");
    }
  }
  return listing;
}

}  // namespace manyrun
