#include "engine/language/lowering/calls.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/language/check/builtins.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/formats.h"
#include "engine/language/lowering/iteration.h"
#include "engine/language/lowering/lambdas.h"
#include "engine/language/lowering/reductions.h"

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

ValueId LowerBuiltinCall(Context& context, const Expr& call) {
  Builder& code = context.code;
  const SourceSpan span = call.span;
  const Expr& first = *call.operands[std::min<size_t>(1, call.operands.size() - 1)];
  switch (call.builtin->form) {
    case Form::kLength: {
      const bool is_store = context.KindOf(first) == TypeKind::kStore;
      return code.Emit(is_store ? Opcode::kStoreSize : Opcode::kLength, span,
                       {LowerValue(context, first)});
    }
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
    case Form::kSpawn:
    case Form::kArrivals:
      return StartProcess(context, call, call.builtin->opcode);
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
      return EmitBuiltin(context, call, receiver, LowerArguments(context, call));
  }
}

}  // namespace

ValueId LowerCall(Context& context, const Expr& call) {
  if (call.builtin != nullptr) return LowerBuiltinCall(context, call);
  if (call.definition == nullptr) {
    LowerValue(context, *call.operands[0]->operands[0]);  // The owner has no type, so this fails.
    return context.none();
  }
  const Definition& callee = *call.definition;
  Values arguments = LowerArguments(context, call).of_definition;
  if (callee.is_record) {
    const auto count = static_cast<int32_t>(arguments.size());
    return context.code.Emit(
        Opcode::kNewCell, call.span, std::move(arguments),
        {.immediates = {count, kFirstRecordShape + callee.index}, .type = ir::kCell});
  }
  return context.code.Emit(Opcode::kCall, call.span, std::move(arguments),
                           {.immediates = {callee.index},
                            .type = context.TypeOf(callee.type),
                            .may_raise = context.CanRaise(callee.effects)});
}

ValueId EmitBuiltin(Context& context, const Expr& call, std::optional<ValueId> receiver,
                    Arguments arguments) {
  const Opcode opcode = call.builtin->opcode;
  const Values run = LowerCallbacks(context, call, arguments.of_builtin);
  const Values fields = FieldsOfBuiltin(context, call, receiver, arguments.of_builtin);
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
  const ValueId result = context.code.Emit(opcode, call.span, std::move(operands), details);
  return ResultFieldOf(opcode) ? result : context.none();
}

ValueId StartProcess(Context& context, const Expr& call, Opcode opcode) {
  auto [operands, options] = LowerArguments(context, call);
  if (opcode == Opcode::kArrivals) operands.insert(operands.begin(), {options[0], options[1]});
  const ValueId handle =
      context.code.Emit(opcode, call.span, std::move(operands),
                        {.immediates = {call.definition->index, call.site}, .type = ir::kObject});
  return ResultFieldOf(opcode) ? handle : context.none();
}

}  // namespace manyrun::language
