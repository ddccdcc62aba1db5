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
    fields.push_back(static_cast<int32_t>(declarations.size()));
    declarations.push_back({.report = context.module().NumberOf(arguments.back()) != 0});
  }
  if (builtin.layout.empty()) fields.insert(fields.end(), arguments.begin(), arguments.end());
  for (const char slot : builtin.layout) {
    fields.push_back(slot == '-' ? context.none() : arguments[slot - '0']);
  }
  if (builtin.opcode == Opcode::kNewState)
    fields.push_back(NamesOfKeys(context.model, call.element_type));
  return fields;
}

// An instruction fixes whether its object is reported, and how it preempts. So where those are not
// written out, there is an instruction for each choice.
ValueId LowerObject(Context& context, const Expr& call) {
  Builder& code = context.code;
  Values arguments = LowerArguments(context, call).of_builtin;
  const VariableId object = code.AddVariable(context.TypeOf(call));
  const Label end = code.NewLabel();
  const auto make = [&](Values chosen) {
    const ValueId report = chosen.back();
    const Label unreported = code.NewLabel();
    const bool is_fixed = context.module().NumberOf(report).has_value();
    if (!is_fixed) code.JumpIf(Opcode::kJumpIfTrue, false, unreported, call.span, {report});
    for (const ValueId flag :
         is_fixed ? Values{report} : Values{context.Number(1), context.Number(0)}) {
      chosen.back() = flag;
      code.Store(object, EmitBuiltin(context, call, std::nullopt, chosen), call.span);
      code.Jump(end, call.span);
      if (!is_fixed && flag == context.Number(1)) code.Bind(unreported);
    }
  };
  const std::vector<BuiltinParameter>& parameters = call.builtin->parameters;
  const auto slot = static_cast<size_t>(
      std::ranges::find(parameters, Accepts::kPreempt, &BuiltinParameter::accepts) -
      parameters.begin());
  const Expr* const preempt = BuiltinArgument(call, "preempt");
  const auto make_with = [&](Preempt choice) {
    Values chosen = arguments;
    if (slot < chosen.size()) chosen[slot] = static_cast<int32_t>(choice);
    make(chosen);
  };
  if (preempt == nullptr || IsPlainString(*preempt)) {
    make_with(preempt != nullptr
                  ? PreemptNamed(preempt->format->pieces[0]).value_or(Preempt::kNever)
                  : Preempt::kNever);
  } else {
    const auto make_if = [&](ValueId given, Preempt choice) {
      const Label other = code.NewLabel();
      code.JumpIf(Opcode::kJumpIfSame, false, other, preempt->span, {arguments[slot], given});
      make_with(choice);
      code.Bind(other);
    };
    make_if(context.none(), Preempt::kNever);
    for (const auto& [name, choice] : kPreemptNames)
      make_if(context.module().Constant(std::string(name)), choice);
    context.Fail(preempt->span, std::string(kPreemptRule));
  }
  code.Bind(end);
  return code.Load(object, call.span);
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
    case Form::kObject:
      return LowerObject(context, call);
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
  const Features& features = context.model.features;
  if (opcode == Opcode::kCounterAdd && features.reads_counters)
    context.code.Emit(Opcode::kCounterChanged, call.span, {*receiver});
  if (opcode == Opcode::kObserve && features.reads_tallies)
    context.code.Emit(Opcode::kTallyChanged, call.span, {*receiver});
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
