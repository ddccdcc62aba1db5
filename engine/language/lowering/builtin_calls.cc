#include "engine/language/lowering/builtin_calls.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/language/lowering/collections.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/formats.h"
#include "engine/language/lowering/iteration.h"
#include "engine/language/lowering/lambdas.h"
#include "engine/language/lowering/reductions.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

// What a built-in passes for the fields of its instruction, in order. See Builtin::layout.
Values FieldsOfBuiltin(Context& context, const Expr& call, std::optional<ValueId> receiver,
                       const Values& arguments) {
  const Builtin& builtin = *call.builtin;
  Values fields;
  if (receiver) fields.push_back(*receiver);
  if (FindField(builtin.opcode, "S")) fields.push_back(call.site);
  if (FindField(builtin.opcode, "D")) {
    std::vector<ObjectDeclaration>& declarations = context.program().declarations;
    const Expr* const report = BuiltinArgument(call, "report");
    fields.push_back(static_cast<int32_t>(declarations.size()));
    declarations.push_back({.report = report == nullptr || report->number != 0});
  }
  if (builtin.layout.empty()) fields.insert(fields.end(), arguments.begin(), arguments.end());
  for (const char slot : builtin.layout) {
    fields.push_back(slot == '-' ? context.none() : arguments[slot - '0']);
  }
  return fields;
}

ValueId LowerConversion(Context& context, const Expr& call) {
  const ValueId value = LowerArguments(context, call).of_builtin[0];
  const bool truncates = call.builtin->opcode == Opcode::kTruncate;
  if (call.operands.size() > 1 && context.KindOf(*call.operands[1]) == TypeKind::kString) {
    return context.code.Emit(truncates ? Opcode::kParseInt : Opcode::kParseFloat, call.span,
                             {value});
  }
  return truncates ? context.code.Emit(Opcode::kTruncate, call.span, {value}) : value;
}

}  // namespace

ValueId LowerBuiltinCall(Context& context, const Expr& call) {
  Builder& code = context.code;
  const SourceSpan span = call.span;
  const Expr& first = *call.operands[std::min<size_t>(1, call.operands.size() - 1)];
  if (IsLazy(call)) return Collect(context, span, [&] { return OpenIterable(context, call); });
  switch (call.builtin->form) {
    case Form::kConversion:
      return LowerConversion(context, call);
    case Form::kLength:
      return code.Emit(LengthOpcode(context.KindOf(first)), span, {LowerValue(context, first)});
    case Form::kNext:
      return LowerNext(context, call);
    case Form::kLogarithm: {
      Values logarithms = LowerArguments(context, call).of_builtin;
      for (ValueId& value : logarithms) value = code.Emit(Opcode::kLog, span, {value});
      return code.Emit(Opcode::kDivide, span, logarithms);
    }
    case Form::kExtreme:
      return LowerMinOrMax(context, call);
    case Form::kSum:
      return LowerSum(context, call);
    case Form::kAny:
    case Form::kAll:
      return LowerAnyOrAll(context, call);
    case Form::kSorted:
      return LowerSorted(context, call);
    case Form::kList:
      if (IsLazy(first) || context.KindOf(first) != TypeKind::kList) {
        return Collect(context, span, [&] { return OpenIterable(context, first); });
      }
      return CopyList(context, LowerValue(context, first), span);
    case Form::kPrint:
      LowerPrint(context, call);
      return context.none();
    case Form::kMetric:
      return Message(context).Add(first).Emit(Opcode::kMetric, span);
    default:
      std::optional<ValueId> receiver;
      if (call.builtin->receiver != kNoReceiver) {
        receiver = LowerValue(context, *call.operands[0]->operands[0]);
      }
      return EmitBuiltin(context, call, receiver, LowerArguments(context, call).of_builtin);
  }
}

ValueId EmitBuiltin(Context& context, const Expr& call, std::optional<ValueId> receiver,
                    Values arguments) {
  const Opcode opcode = call.builtin->opcode;
  const Values run = LowerCallbacks(context, call, arguments);
  const Values fields = FieldsOfBuiltin(context, call, receiver, arguments);
  Details details = {.type = context.TypeOf(call),
                     .may_raise = MayBlock(opcode) && context.CanRaise(call.effects)};
  Values operands;
  const int32_t* field = fields.data();
  int32_t* immediate = details.immediates.data();
  for (const char letter : SignatureOf(opcode)) {
    if (IsValueField(letter)) operands.push_back(*field++);
    if (IsIntegerField(letter)) *immediate++ = *field++;
  }
  operands.insert(operands.end(), run.begin(), run.end());
  if (call.builtin->result == kNoResult) details.type = ir::kAny;
  SelectStream(context, call, arguments);
  const ValueId result = context.code.Emit(opcode, call.span, std::move(operands), details);
  const Expr* const name =
      call.builtin->form == Form::kObject ? BuiltinArgument(call, "name") : nullptr;
  if (name != nullptr && opcode != Opcode::kNewSchedule)
    context.code.Emit(Opcode::kSetName, name->span, {result, arguments[name->slot]});
  return call.builtin->result != kNoResult ? result : context.none();
}

void SelectStream(Context& context, const Expr& call, const Values& arguments) {
  const Expr* const key = BuiltinArgument(call, "stream");
  if (key == nullptr || IsPlainString(*key)) return;
  context.code.Emit(Opcode::kSelectStream, key->span, {arguments[key->slot]},
                    {.immediates = {call.site}});
}

}  // namespace manyrun::language
