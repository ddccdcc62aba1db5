#include "engine/language/check/builtin_arguments.h"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/bytecode/compile_limits.h"
#include "engine/language/check/expressions.h"
#include "engine/language/check/function_values.h"
#include "engine/language/check/items.h"
#include "engine/language/check/operators.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

std::string NameOfArgument(const Builtin& builtin, const Expr& argument) {
  if (builtin.name.find('[') != std::string_view::npos) return "this";
  return Text(Quote(builtin.parameters[argument.slot].name), " of ", Quote(builtin.name));
}

// A pair may be a list, since parameters cannot hold tuples.
void CheckPairs(Checker check, Expr& argument) {
  const TypeId pair = CheckIterable(check, argument);
  check.solver().WhenKnown(pair, [=, &argument] {
    const TypeTable& types = check.types();
    const Reason reason = {
        argument.span, "each step of a Schedule",
        "write `Schedule([(time, value), ...])` or `Schedule(values, step=...)`"};
    if (!IsSequence(types.kind(pair)) ||
        (types.IsFixedTuple(pair) && types.parts(pair).size() != 2)) {
      check.Refuse(reason.span,
                   Text(reason.subject, " must be a tuple (a number, a number), but this is ",
                        types.Describe(pair)),
                   reason.hint);
    }
    for (const TypeId part : types.parts(pair)) check.solver().Expect(part, kNumberType, reason);
    if (types.kind(pair) == TypeKind::kTuple)
      check.solver().Expect(types.rest(pair), kNumberType, reason);
  });
}

void CheckLiteral(Checker check, const BuiltinParameter& parameter, const Expr& argument) {
  if (!IsPlainString(argument)) {
    check.Refuse(argument.span, Text(Quote(parameter.name), " must be written out, in quotes"));
  } else if (argument.format->pieces[0].size() > kMaxNameBytes) {
    check.Refuse(argument.span,
                 Text(Quote(parameter.name), " is longer than ", kMaxNameBytes, " bytes"));
  }
}

void RefuseAsLambda(Checker check, const BuiltinParameter& parameter, SourceSpan span) {
  const bool takes_item = parameter.accepts != Accepts::kCondition;
  check.Refuse(span,
               Text(Quote(parameter.name), " must be a function with ",
                    takes_item ? "one parameter" : "no parameters, so that it can be tried again"),
               takes_item ? "write `lambda item: ...`" : "write `wait_until(lambda: ...)`");
}

void CheckLambda(Checker check, Expr& call, Expr& argument) {
  const BuiltinParameter& parameter = call.builtin->parameters[argument.slot];
  const bool takes_item = parameter.accepts != Accepts::kCondition;
  Expr*& operand = *std::ranges::find(call.operands, &argument);
  if (argument.kind != ExprKind::kLambda) {
    check.solver().WhenKnown(CheckExpression(check, argument), [=, &parameter, &argument] {
      if (check.KindOf(argument.type) != TypeKind::kInstance)
        RefuseAsLambda(check, parameter, argument.span);
    });
    operand = &WrapInLambda(check, argument, takes_item, parameter.accepts == Accepts::kFilter);
  }
  const Expr& lambda = *operand;
  if (lambda.operands.size() != (takes_item ? 2 : 1))
    return RefuseAsLambda(check, parameter, lambda.span);
  if (takes_item) check.Flow(call.element_type, lambda.operands[0]->symbol->type, {lambda.span});
  Expr& body = *lambda.operands.back();
  check.in_callback |= (call.builtin->effects & kBlocks) != 0;
  parameter.accepts == Accepts::kKey
      ? RequireOrder(check, CheckExpression(check, body), lambda.span)
      : CheckCondition(check, body);
}

// `allowed` is the kinds in words.
void RequireOneOf(Checker check, const Expr& call, Expr& argument,
                  const std::vector<TypeKind>& kinds, std::string_view allowed) {
  check.Use(argument, [=, &call, &argument] {
    if (std::ranges::count(kinds, check.KindOf(argument.type)) > 0) return;
    check.Refuse(argument.type,
                 {argument.span, Text(NameOfArgument(*call.builtin, argument), " must be ", allowed,
                                      ", but this is ", check.Describe(argument.type))});
  });
}

void CheckSized(Checker check, Expr& call, Expr& argument) {
  using enum TypeKind;
  RequireOneOf(check, call, argument, {kList, kTuple, kString, kDict, kSet, kStore, kInstance},
               "a list, a tuple, a string, a dict, a set or a Store");
  check.solver().WhenKnown(argument.type, [=, &call, &argument] {
    if (check.KindOf(argument.type) != kInstance) return;
    call.helper = check.NewMethodCall(check.NewOperand(0, argument.type, argument.span), "__len__",
                                      {}, call.span);
    CheckExpression(check, *call.helper);
    check.Require(*call.helper, kNumberType, "the result of `__len__`");
  });
}

void CheckValue(Checker check, Expr& call, Expr& argument, Accepts accepts) {
  using enum Accepts;
  const TypeId type = CheckExpression(check, argument);
  // Most arguments are numbers, and need no message.
  argument.is_required |= accepts == kNumber;
  if (accepts == kNumber && check.KindOf(type) == TypeKind::kNumber) return;
  const bool is_message =
      call.builtin->opcode == Opcode::kInterrupt || call.builtin->opcode == Opcode::kFire;
  const Reason reason = {
      argument.span, NameOfArgument(*call.builtin, argument),
      is_message ? "name the cases in an `IntEnum`, or leave the value in an attribute" : ""};
  switch (accepts) {
    case kNumber:
    case kNumberOrNone:
    case kTimeLimit:
      return check.solver().Expect(type, kNumberType, reason);
    case kString:
      return check.Require(argument, kStringType, reason.subject);
    case kPreempt:
      if (IsPlainString(argument) && !PreemptNamed(argument.format->pieces[0])) {
        check.Refuse(argument.span, PreemptRule(call.builtin->parameters[argument.slot].name),
                     DidYouMean(argument.format->pieces[0], {"resume", "restart", "drop"}));
      }
      [[fallthrough]];
    case kStringOrNone:
      return check.solver().Expect(type, kStringType, reason);
    case kEventOrNone:
      return check.solver().WhenKnown(type, [=] {
        if (check.KindOf(type) == TypeKind::kEvent) return;
        check.Refuse(type, {reason.span, Text(reason.subject, " must be an Event, but this is ",
                                              check.Describe(type))});
      });
    case kProcess:
      return check.Require(argument, SoleType(TypeKind::kProcess), reason.subject);
    case kNumberOrSchedule:
      return RequireOneOf(check, call, argument, {TypeKind::kNumber, TypeKind::kSchedule},
                          "a number or a Schedule");
    case kNumberOrString:
      return RequireOneOf(check, call, argument, {TypeKind::kNumber, TypeKind::kString},
                          "a number or a string");
    case kAffix:
      return RequireOneOf(check, call, argument, {TypeKind::kString, TypeKind::kTuple},
                          "a string, or a tuple of them");
    case kSized:
      return CheckSized(check, call, argument);
    case kItem:
      return check.Flow(type, call.element_type,
                        {reason.span, reason.subject, "all the items must have one type"});
    case kSought:
      return check.solver().Expect(type, call.element_type, reason);
    case kFactory:
      return check.Flow(type, check.PartOf(call.receiver->type, kFactoryPart), reason);
    case kStream:
      if (IsPlainString(argument))
        CheckLiteral(check, call.builtin->parameters[argument.slot], argument);
      return RequireOneOf(
          check, call, argument,
          {TypeKind::kNumber, TypeKind::kString, TypeKind::kTuple, TypeKind::kInstance},
          "a number, a string, an enum member or a tuple");
    default:
      return;
  }
}

// The item of the call is the pair of a store and one of its items.
void CheckStores(Checker check, const Expr& call, TypeId store, const Reason& reason) {
  check.solver().WhenKnown(store, [=, &call] {
    if (check.KindOf(store) != TypeKind::kStore) {
      check.Refuse(store, {reason.span, Text(reason.subject, " must be a Store, but this is ",
                                             check.Describe(store))});
      return;
    }
    const TypeId source = check.types().Unknown();
    check.solver().FlowWithoutNone(store, source, reason);
    check.Flow(check.TupleOf({source, check.PartOf(store)}, call.span), call.element_type, reason);
  });
}

void CheckZip(Checker check, Expr& call) {
  std::vector<TypeId> parts;
  for (Expr* value : PositionalArguments(call)) {
    parts.push_back(CheckIterable(check, *value));
    const Expr* inner = value;
    while (CallsBuiltin(*inner, "enumerate") && inner->builtin != nullptr)
      inner = BuiltinArgument(*inner, "iterable");
    if (inner->kind == ExprKind::kGenerator) {
      check.Refuse(inner->span, "`zip` cannot take a generator",
                   "make it a list, with square brackets");
    }
  }
  check.Flow(check.TupleOf(parts, call.span), call.element_type, {call.span});
}

void CheckLogCell(Checker check, const Expr& cell) {
  const auto refuse = [=, &cell](TypeId type) {
    check.Refuse(cell.span, Text("a cell of a Log cannot be ", check.Describe(type)),
                 check.KindOf(type) == TypeKind::kProcess
                     ? "log its `.id`"
                     : "log its parts in columns of their own, or log `str(...)` of it");
  };
  check.solver().WhenKnown(cell.type, [=, &cell] {
    const TypeKind kind = check.KindOf(cell.type);
    if (kind == TypeKind::kProcess || (HasParts(kind) && !IsHandle(kind))) refuse(cell.type);
    if (kind != TypeKind::kInstance) return;
    check.solver().ForEachClass(cell.type, [=](Class& found) {
      if (found.kind != Class::kEnum) refuse(check.types().Of(found));
    });
  });
}

}  // namespace

void CheckLogRow(Checker check, Expr& call) {
  absl::flat_hash_set<std::string> columns;
  for (Expr* argument : ArgumentsOf(call)) {
    CheckExpression(check, *argument);
    const Expr* const keyword = argument->keyword;
    if (keyword == nullptr) {
      check.Refuse(argument->span, "each value in a Log needs the name of its column",
                   "write `add(column=value, ...)`");
    } else if (keyword->name == "scenario" || keyword->name == "replication" ||
               keyword->name == "time" || keyword->name == "day_and_time") {
      check.Refuse(keyword->span, Text("every row of a Log already has ", Quote(keyword->name)),
                   "leave it out, or give the column another name");
    } else if (!columns.insert(keyword->name).second) {
      check.Refuse(keyword->span, Text(Quote(keyword->name), " is given twice"));
    } else {
      CheckLogCell(check, *argument);
    }
  }
}

void CheckArgument(Checker check, Expr& call, Expr& argument) {
  using enum Accepts;
  const BuiltinParameter& parameter = call.builtin->parameters[argument.slot];
  const Accepts accepts = parameter.accepts;
  if (accepts < kIterable) return CheckValue(check, call, argument, accepts);
  if (accepts == kLiteral) return CheckLiteral(check, parameter, argument);
  if (accepts >= kKey) return CheckLambda(check, call, argument);
  if (accepts == kPairs) return CheckPairs(check, argument);
  if (accepts == kTruths && argument.kind == ExprKind::kGenerator) {
    CheckClauses(check, argument);
    return CheckCondition(check, *argument.operands.back());
  }
  const TypeId item = CheckIterable(check, argument);
  Reason reason = {argument.span, Text("each item in ", NameOfArgument(*call.builtin, argument))};
  if (accepts == kTruths) check.deferred().truths.emplace_back(check.function, item);
  if (accepts <= kItems && call.builtin->form != Form::kSum)
    return check.Flow(item, call.element_type, std::move(reason));
  if (accepts == kStores) return CheckStores(check, call, item, reason);
  if (accepts == kProcesses && check.model->results.are_read()) {
    check.solver().FlowWithoutNone(item, call.type, reason);
  }
  const TypeKind wanted = accepts == kStrings     ? TypeKind::kString
                          : accepts == kResources ? TypeKind::kResource
                          : accepts == kProcesses ? TypeKind::kProcess
                                                  : TypeKind::kNumber;
  check.solver().Expect(item, SoleType(wanted), reason);
}

void CheckVariadic(Checker check, Expr& call) {
  const std::string name = Quote(call.builtin->name);
  const std::span<Expr* const> values = PositionalArguments(call);
  if (call.builtin->form == Form::kPrint) {
    check.in_callback = true;
    for (Expr* value : values) CheckExpression(check, *value);
  } else if (values.empty()) {
    check.Refuse(call.span, Text(name, " needs something to work on"));
  } else if (call.builtin->form == Form::kZip) {
    CheckZip(check, call);
  } else if (values.size() == 1) {
    check.Flow(CheckIterable(check, *values[0]), call.element_type, {call.span});
  } else {
    for (Expr* value : values) {
      check.Flow(CheckExpression(check, *value), call.element_type,
                 {value->span, Text("each argument of this ", name)});
      value->is_required |= BuiltinArgument(call, "key") == nullptr;
    }
    if (const Expr* fallback = BuiltinArgument(call, "default")) {
      check.Refuse(fallback->keyword->span,
                   "`default=` is only for an iterable, which may be empty", "remove it");
    }
  }
}

}  // namespace manyrun::language
