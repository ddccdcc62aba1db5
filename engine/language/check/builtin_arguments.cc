#include "engine/language/check/builtin_arguments.h"

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/check/expressions.h"

namespace manyrun::language {
namespace {

bool IsLambda(Accepts accepts) {
  return accepts >= Accepts::kKey && accepts <= Accepts::kCondition;
}

// Passing None for a parameter whose default is None is the same as leaving it out.
bool DropIfNone(const BuiltinParameter& parameter, Expr& argument) {
  const bool is_dropped = argument.kind == ExprKind::kNone && parameter.default_value &&
                          std::holds_alternative<NoneConstant>(*parameter.default_value);
  if (is_dropped) argument.slot = -1;
  return is_dropped;
}

std::string NameOfArgument(const Builtin& builtin, const Expr& argument) {
  return Text(Quote(builtin.parameters[argument.slot].name), " of ", Quote(builtin.name));
}

// A pair may be a list, since parameters cannot hold tuples.
void CheckPairs(TypeSolver& solver, Expr& argument) {
  const TypeId pair = CheckIterable(solver, argument);
  solver.deferred().ordered.emplace_back(argument.span, pair);  // So that it cannot be None.
  solver.types().WhenKnown(pair, [&solver, &argument, pair] {
    const TypeId wanted = solver.KindOf(pair) == TypeKind::kList
                              ? solver.ListOf(kNumberType, argument.span)
                              : solver.TupleOf({kNumberType, kNumberType}, argument.span);
    solver.Require(argument.span, pair, wanted, "each step of a Schedule",
                   "write `Schedule([(time, value), ...])` or `Schedule(values, step=...)`");
  });
}

void CheckOption(TypeSolver& solver, const BuiltinParameter& parameter, Expr& argument) {
  const std::string name = Quote(parameter.name);
  if (parameter.accepts == Accepts::kFlag) {
    if (argument.kind != ExprKind::kNumber)
      solver.Refuse(argument.span, Text(name, " must be written out, as `True` or `False`"));
  } else if (parameter.accepts == Accepts::kFormat && argument.kind == ExprKind::kString) {
    CheckPrintable(solver, argument);
  } else if (parameter.accepts == Accepts::kPreempt) {
    const std::string text = IsPlainString(argument) ? argument.format->pieces[0] : "";
    if (PreemptNamed(text)) return;
    solver.Refuse(argument.span,
                  "`preempt` must be written out, as \"resume\", \"restart\", \"drop\" or None",
                  DidYouMean(text, {"resume", "restart", "drop"}));
  } else if (!IsPlainString(argument)) {
    solver.Refuse(argument.span, Text(name, " must be written out, in quotes"),
                  parameter.accepts == Accepts::kFormat
                      ? "put numbers into it with an f-string: `f\"station[{i}].utilization\"`"
                      : "");
  } else if (argument.format->pieces[0].size() > kMaxNameBytes) {
    solver.Refuse(argument.span, Text(name, " is longer than ", kMaxNameBytes, " bytes"));
  }
}

void FitLambda(TypeSolver& solver, const BuiltinParameter& parameter, Expr& lambda, TypeId item) {
  const bool takes_item = parameter.accepts != Accepts::kCondition;
  if (lambda.kind == ExprKind::kError) return;
  if (lambda.kind != ExprKind::kLambda || lambda.operands.size() != (takes_item ? 2 : 1)) {
    solver.Refuse(
        lambda.span,
        Text(Quote(parameter.name), " must be a lambda with ",
             takes_item ? "one parameter" : "no parameters, so that it can be tried again"),
        takes_item ? "write `lambda item: ...`" : "write `wait_until(lambda: ...)`");
    return;
  }
  if (takes_item)
    solver.Require(lambda.span, item, lambda.operands[0]->symbol->type,
                   "the item that this lambda takes");
  if (parameter.accepts == Accepts::kKey)
    solver.deferred().ordered.emplace_back(lambda.span, lambda.operands.back()->type);
}

// For a value that is printed, which may be a choice among strings.
void CheckFormatField(TypeSolver& solver, Expr& expr) {
  if (!IsChoiceOfStrings(expr)) {
    CheckExpression(solver, expr);
  } else if (expr.kind == ExprKind::kConditional) {
    CheckCondition(solver, *expr.operands[0]);
    CheckFormatField(solver, *expr.operands[1]);
    CheckFormatField(solver, *expr.operands[2]);
  }
}

}  // namespace

void CheckArgument(TypeSolver& solver, const Builtin& builtin, Expr& argument, TypeId item) {
  const BuiltinParameter& parameter = builtin.parameters[argument.slot];
  if (DropIfNone(parameter, argument)) return;
  const auto require_items = [&](TypeId wanted, std::string_view hint = "") {
    solver.Require(argument.span, CheckIterable(solver, argument), wanted,
                   Text("each item in ", NameOfArgument(builtin, argument)), hint);
  };
  switch (parameter.accepts) {
    case Accepts::kIterable:
    case Accepts::kItems:
      return require_items(item);
    case Accepts::kNumbers:
      return require_items(kNumberType);
    case Accepts::kResources:
      return require_items(SoleType(TypeKind::kResource));
    case Accepts::kProcesses:
      return require_items(SoleType(TypeKind::kProcess));
    case Accepts::kPairs:
      return CheckPairs(solver, argument);
    case Accepts::kTruths:
      if (argument.kind != ExprKind::kGenerator) return require_items(item);
      CheckClauses(solver, argument);
      return CheckCondition(solver, *argument.operands.back());
    case Accepts::kFlag:
    case Accepts::kPreempt:
    case Accepts::kLiteral:
    case Accepts::kFormat:
      return CheckOption(solver, parameter, argument);
    default:
      CheckValueOrLambda(solver, argument, parameter.accepts == Accepts::kKey);
      return FitArgument(solver, builtin, argument, item);
  }
}

void CheckValueOrLambda(TypeSolver& solver, Expr& argument, bool is_key) {
  if (argument.kind != ExprKind::kLambda) {
    CheckExpression(solver, argument);
  } else if (is_key) {
    CheckExpression(solver, *argument.operands.back());
  } else {
    CheckCondition(solver, *argument.operands.back());
  }
}

void FitArgument(TypeSolver& solver, const Builtin& builtin, Expr& argument, TypeId item) {
  const BuiltinParameter& parameter = builtin.parameters[argument.slot];
  if (DropIfNone(parameter, argument)) return;
  if (IsLambda(parameter.accepts)) return FitLambda(solver, parameter, argument, item);
  if (argument.kind == ExprKind::kLambda) {
    CheckExpression(solver, argument);  // Refuses it.
  } else if (parameter.accepts == Accepts::kNumber || parameter.accepts == Accepts::kItem) {
    const bool is_item = parameter.accepts == Accepts::kItem;
    solver.Require(argument.span, argument.type, is_item ? item : kNumberType,
                   NameOfArgument(builtin, argument),
                   is_item ? "all the items must have one type" : "");
  } else {
    solver.WhenKnown(argument, argument.type, [&solver, &builtin, &parameter, &argument] {
      const TypeKind kind = solver.KindOf(argument.type);
      const bool is_sized = parameter.accepts == Accepts::kSized;
      if (is_sized ? IsSequence(kind) || kind == TypeKind::kStore
                   : kind == TypeKind::kNumber || kind == TypeKind::kSchedule)
        return;
      solver.Refuse(argument.span,
                    Text(NameOfArgument(builtin, argument), " must be ",
                         is_sized ? "a list, a tuple or a Store" : "a number or a Schedule",
                         ", but this is ", solver.types().Describe(argument.type)));
    });
  }
}

void CheckVariadic(TypeSolver& solver, Expr& call, TypeId item) {
  const std::string name = Quote(call.builtin->name);
  const std::span<Expr* const> values = PositionalArguments(call);
  if (call.builtin->form == Form::kPrint) {
    for (Expr* value : values) CheckPrintable(solver, *value);
  } else if (values.empty()) {
    solver.Refuse(call.span, Text(name, " needs something to work on"));
  } else if (call.builtin->form == Form::kZip) {
    std::vector<TypeId> parts;
    for (Expr* value : values) {
      parts.push_back(CheckIterable(solver, *value));
      const Expr* inner = value;
      while (CallsBuiltin(*inner, "enumerate") && inner->builtin != nullptr)
        inner = BuiltinArgument(*inner, "iterable");
      if (inner->kind == ExprKind::kGenerator)
        solver.Refuse(inner->span, "`zip` cannot take a generator",
                      "make it a list, with square brackets");
    }
    solver.Require(call.span, solver.TupleOf(std::move(parts), call.span), item, "an item");
  } else if (values.size() == 1) {
    solver.Require(call.span, CheckIterable(solver, *values[0]), item, "an item");
  } else {
    solver.Require(call.span,
                   CheckSameType(solver, values, Text("each argument of this ", name), ""), item,
                   "an item");
    if (const Expr* default_value = BuiltinArgument(call, "default")) {
      solver.Refuse(default_value->keyword->span,
                    "`default=` is only for an iterable, which may be empty", "remove it");
    }
  }
}

void CheckPrintable(TypeSolver& solver, Expr& expr) {
  if (expr.kind != ExprKind::kString) return CheckFormatField(solver, expr);
  for (size_t i = 0; i < expr.operands.size(); ++i) {
    Expr& value = *expr.operands[i];
    if (expr.format->specs[i].empty()) {
      CheckFormatField(solver, value);
    } else {
      solver.Require(value.span, CheckExpression(solver, value), kNumberType,
                     "a value with a format");
    }
  }
}

}  // namespace manyrun::language
