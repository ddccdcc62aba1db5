#ifndef MANYRUN_ENGINE_VM_EXECUTE_STRING_INSTRUCTIONS_H_
#define MANYRUN_ENGINE_VM_EXECUTE_STRING_INSTRUCTIONS_H_

#include "engine/vm/execute/cursor.h"
#include "engine/vm/values/characters.h"
#include "engine/vm/values/formatting.h"
#include "engine/vm/values/string_operations.h"

namespace manyrun::vm::instructions {

MANYRUN_INSTRUCTION(Format) {
  return at.Out(FormatString(vm.values, vm.program().formats[at->a], at.frame + at->b));
}

MANYRUN_INSTRUCTION(FormatWith) {
  return at.Out(manyrun::vm::FormatWith(vm.values, at.In(at->a), at.Text(at->b)));
}

MANYRUN_INSTRUCTION(StringLength) { return at.Out(at.Str(at->a).length); }
MANYRUN_INSTRUCTION(Ord) { return at.Out(StringOperations::Ord(at.Str(at->a))); }

#define MANYRUN_ON_STRINGS(name, call) \
  MANYRUN_INSTRUCTION(name) { return at.Out(vm.strings.call); }
MANYRUN_ON_STRINGS(StringItem, Item(at.Str(at->a), at.Number(at->b)))
MANYRUN_ON_STRINGS(Characters, Characters(at.Text(at->a)))
MANYRUN_ON_STRINGS(StringConcatenate, Concatenate(at.Text(at->a), at.Text(at->b)))
MANYRUN_ON_STRINGS(StringRepeat, Repeat(at.Text(at->a), at.Number(at->b)))
MANYRUN_ON_STRINGS(StringContains, Contains(at.Text(at->a), at.Text(at->b)))
MANYRUN_ON_STRINGS(ParseFloat, ParseFloat(at.Text(at->a)))
MANYRUN_ON_STRINGS(ParseInt, ParseInt(at.Text(at->a)))
MANYRUN_ON_STRINGS(Split, Split(at.Text(at->a), at.In(at->b), at.Number(at->c)))
MANYRUN_ON_STRINGS(JoinStrings, Join(at.Text(at->a), at.List(at->b)))
MANYRUN_ON_STRINGS(Strip, Strip(at.Text(at->a), at.In(at->b), StringOperations::kBothEnds))
MANYRUN_ON_STRINGS(StripLeft, Strip(at.Text(at->a), at.In(at->b), StringOperations::kLeft))
MANYRUN_ON_STRINGS(StripRight, Strip(at.Text(at->a), at.In(at->b), StringOperations::kRight))
MANYRUN_ON_STRINGS(Lower, Lower(at.Text(at->a)))
MANYRUN_ON_STRINGS(Upper, Upper(at.Text(at->a)))
MANYRUN_ON_STRINGS(StartsWith, HasAffix(at.Text(at->a), at.In(at->b), StringOperations::kLeft))
MANYRUN_ON_STRINGS(EndsWith, HasAffix(at.Text(at->a), at.In(at->b), StringOperations::kRight))
MANYRUN_ON_STRINGS(Replace,
                   Replace(at.Text(at->a), at.Text(at->b), at.Text(at->c), at.Number(at->d)))
MANYRUN_ON_STRINGS(Find, Find(at.Str(at->a), at.Text(at->b), at.Number(at->c)))
MANYRUN_ON_STRINGS(Chr, Chr(at.Number(at->a)))
MANYRUN_ON_STRINGS(IsDigit, ConsistsOf(at.Text(at->a), manyrun::vm::IsDigit))
MANYRUN_ON_STRINGS(IsAlpha, ConsistsOf(at.Text(at->a), manyrun::vm::IsAlpha))
MANYRUN_ON_STRINGS(IsSpace, ConsistsOf(at.Text(at->a), manyrun::vm::IsSpace))
#undef MANYRUN_ON_STRINGS

}  // namespace manyrun::vm::instructions

#endif  // MANYRUN_ENGINE_VM_EXECUTE_STRING_INSTRUCTIONS_H_
