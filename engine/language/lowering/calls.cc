#include "engine/language/lowering/calls.h"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/language/lowering/builtin_calls.h"
#include "engine/language/lowering/dispatch.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/objects.h"
#include "engine/language/syntax/reporter.h"

namespace manyrun::language {
namespace {

// `argument` is as in Target::arguments.
ValueId ValueOfArgument(Context& context, const Expr* argument, const Target& target,
                        ValueId receiver, const Arguments& arguments) {
  if (argument == nullptr) return context.unassigned();
  if (const auto given = arguments.given.find(argument); given != arguments.given.end())
    return given->second;
  if (argument->kind == ExprKind::kClosureField) {
    return context.code.Emit(
        Opcode::kGetField, argument->span, {receiver},
        {.immediates = {argument->field},
         .type = context.TypeOf(target.receiver->field_types[argument->field])});
  }
  if (argument->kind != ExprKind::kTuple) return LowerValue(context, *argument);
  Values items;
  for (const Expr* item : argument->operands) items.push_back(arguments.given.at(item));
  return context.NewTuple(std::move(items), argument->span);
}

ValueId StartProcess(Context& context, const Expr& call, const Definition& function,
                     Values operands, const Values& options) {
  Opcode opcode = call.builtin->opcode;
  if (opcode == Opcode::kArrivals) {
    operands.insert(operands.begin(), {options[0], options[1]});
    SelectStream(context, call, options);
  } else if (call.is_discarded) {
    opcode = Opcode::kSpawn;
  }
  const ValueId handle =
      context.code.Emit(opcode, call.span, std::move(operands),
                        {.immediates = {function.index, call.site}, .type = ir::kObject});
  return ResultFieldOf(opcode) ? handle : context.none();
}

ValueId CallTarget(Context& context, const Expr& call, const Target& target, ValueId receiver,
                   const Arguments& arguments) {
  Values values;
  if (target.takes_receiver) values.push_back(receiver);
  for (const Expr* argument : target.arguments)
    values.push_back(ValueOfArgument(context, argument, target, receiver, arguments));
  if (IsProcessStart(call) && !target.is_forwarder) {
    return StartProcess(context, call, *target.function, std::move(values), arguments.of_builtin);
  }
  return EmitCall(context, *target.function, std::move(values), call.span);
}

// The definition of an enum calls it with each member's name and value, which are literals.
ValueId MakeMember(Context& context, const Expr& call) {
  const Expr& value = *call.operands[2];
  MemberConstant member = {call.named_class->index, call.operands[1]->format->pieces[0],
                           value.number};
  if (IsPlainString(value)) member.value = value.format->pieces[0];
  return context.module().Constant(member);
}

ValueId Construct(Context& context, const Expr& call, const Arguments& arguments) {
  if (call.named_class->kind == Class::kEnum) return MakeMember(context, call);
  const Target& target = call.targets[0];
  const Class& type = *call.named_class;
  if (target.function != nullptr) {
    const ValueId object = NewObject(context, type, {}, call.span);
    CallTarget(context, call, target, object, arguments);
    return object;
  }
  Values fields(type.layout.size(), context.unassigned());
  for (size_t i = 0; i < type.fields.size(); ++i) {
    fields[type.FieldOf(type.fields[i].name->name)] =
        ValueOfArgument(context, target.arguments[i], target, context.none(), arguments);
  }
  const ValueId object = NewObject(context, type, std::move(fields), call.span);
  if (call.helper != nullptr) LowerHelper(context, *call.helper, {object});
  return object;
}

}  // namespace

ValueId LowerCall(Context& context, const Expr& call) {
  if (call.helper != nullptr && call.named_class == nullptr) {
    return LowerHelper(context, *call.helper, {LowerValue(context, *call.operands[1])});
  }
  if (call.builtin != nullptr && !IsProcessStart(call)) return LowerBuiltinCall(context, call);
  if (const auto starred = std::ranges::find_if(call.operands, IsStarred);
      starred != call.operands.end()) {
    return LowerValue(context, *(*starred)->operands[0]);  // It has no type, so this fails.
  }
  const TypedValue receiver =
      call.receiver != nullptr
          ? TypedValue{LowerValue(context, *call.receiver), call.receiver->type}
          : TypedValue{context.none(), kErrorType};
  if (!context.code.is_reachable()) return context.none();
  if (context.KindOf(receiver.type) == TypeKind::kInstance)
    context.CheckNotNone(receiver, call.receiver->span);
  const Arguments arguments = LowerArguments(context, call);
  if (call.named_class != nullptr) return Construct(context, call, arguments);
  if (context.KindOf(receiver.type) != TypeKind::kInstance)
    return CallTarget(context, call, call.targets.at(0), receiver.value, arguments);
  return Dispatch(
      context, receiver, call.is_discarded ? ir::kAny : context.TypeOf(call), call.span,
      [](const Class& type) { return DispatchKey(0, &type); },
      [&](const Class& type) {
        return CallTargetFor(context, call, type, receiver.value, arguments);
      });
}

ValueId CallTargetFor(Context& context, const Expr& call, const Class& type, ValueId object,
                      const Arguments& arguments) {
  const auto target = std::ranges::lower_bound(call.targets, type.index, {}, &Target::class_index);
  if (target != call.targets.end() && target->receiver == &type)
    return CallTarget(context, call, *target, object, arguments);
  const Expr& callee = call.kind == ExprKind::kCall ? CalleeOf(call) : call;
  const bool is_missing = &callee != call.receiver && type.Find(callee.name) == nullptr;
  context.Fail(
      call.span,
      is_missing
          ? LacksAttribute(type, callee.name)
          : Text(Quote(&callee == call.receiver ? type.name : Text(type.name, ".", callee.name)),
                 " cannot be called with these arguments"));
  return context.none();
}

ValueId EmitCall(Context& context, const Definition& callee, Values arguments, SourceSpan span) {
  return context.code.Emit(Opcode::kCall, span, std::move(arguments),
                           {.immediates = {callee.index},
                            .type = context.TypeOf(callee.type),
                            .may_raise = context.CanRaise(callee.effects)});
}

}  // namespace manyrun::language
