#include "engine/language/check/calls.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "engine/language/check/arguments.h"
#include "engine/language/check/builtin_arguments.h"
#include "engine/language/check/builtins.h"
#include "engine/language/check/expressions.h"
#include "engine/language/check/members.h"

namespace manyrun::language {
namespace {

std::span<Expr* const> ArgumentsOf(const Expr& call) { return std::span(call.operands).subspan(1); }

void PassArguments(TypeSolver& solver, const Definition& definition,
                   std::span<Expr* const> arguments, SourceSpan call) {
  for (Expr* argument : arguments) CheckExpression(solver, *argument);
  if (!BindToDefinition(definition, arguments, call, solver.reporter())) return;
  for (const Expr* argument : arguments) {
    const Field& field = definition.fields[argument->slot];
    solver.Require(argument->span, argument->type, field.name->symbol->type,
                   Text(Quote(field.name->name), " of ", Quote(definition.name)),
                   field.annotation != nullptr
                       ? ""
                       : "a parameter has one type in all the calls of its function");
  }
}

TypeId ResultOf(TypeSolver& solver, const Expr& call, TypeId item) {
  const TypeKind kind = call.builtin->result;
  if (kind == kNoResult)
    return solver.NoneType(call.span, Text(Quote(call.builtin->name), " returns nothing"),
                           "call it on a line of its own");
  if (kind == kItemResult) return item;
  return kind >= TypeKind::kStore ? solver.types().Make(kind, {item}, call.span) : SoleType(kind);
}

TypeId CheckMethodCall(TypeSolver& solver, Expr& call) {
  Expr& method = *call.operands[0];
  Expr& receiver = *method.operands[0];
  CheckExpression(solver, receiver);
  solver.deferred().members.push_back(&method);
  // The arguments cannot wait for the receiver's type, which may depend on them.
  for (Expr* argument : ArgumentsOf(call)) {
    CheckValueOrLambda(solver, *argument,
                       argument->keyword != nullptr ? argument->keyword->name == "key"
                                                    : argument != call.operands[1]);
  }
  const TypeId result = solver.types().Unknown();
  solver.WhenKnown(receiver, receiver.type, [&solver, &call, &method, &receiver, result] {
    const std::span<const Builtin> overloads =
        FindBuiltins(solver.KindOf(receiver.type), method.name);
    if (overloads.empty() || overloads[0].form == Form::kAttribute) {
      if (AttributeOf(solver, method, receiver.type) == kErrorType) return;
      return solver.reporter().Error(call.span, Text(Quote(method.name), " is not a method"),
                                     "remove the parentheses");
    }
    call.builtin = BindToBuiltin(overloads, ArgumentsOf(call), call.span, solver.reporter());
    if (call.builtin == nullptr) return;
    const TypeId item = solver.types().parts(receiver.type).empty()
                            ? kErrorType
                            : solver.types().parts(receiver.type)[0];
    for (Expr* argument : ArgumentsOf(call)) FitArgument(solver, *call.builtin, *argument, item);
    solver.Require(call.span, ResultOf(solver, call, item), result,
                   Text("the result of ", Quote(method.name)));
  });
  return result;
}

// For `spawn` and `arrivals`, whose arguments are split between the built-in and the function.
TypeId CheckProcessStart(TypeSolver& solver, Expr& call) {
  const std::string& name = call.operands[0]->name;
  const std::span<const Builtin> overloads = FindBuiltins(kNoReceiver, name);
  const Expr& first = *call.operands[std::min<size_t>(1, call.operands.size() - 1)];
  if (first.kind == ExprKind::kError) return kErrorType;
  if (call.definition == nullptr || call.definition->is_record || first.keyword != nullptr) {
    const Definition* called = CalledFunction(first);
    return solver.Refuse(
        first.span,
        Text(Quote(name), called != nullptr ? " takes the function itself, not a call of it"
                                            : " needs the name of one of your functions first"),
        Text("write `", name, "(", called != nullptr ? called->name : "f", ", arguments...",
             name == "spawn" ? "" : ", rate=...", ")`"));
  }
  if (call.definition->is_output) {
    return solver.Refuse(first.span, Text("the output ", Quote(first.name), " cannot be a process"),
                         "it runs by itself, at the end of the replication");
  }
  std::vector<Expr*> own;
  std::vector<Expr*> passed;
  for (Expr* argument : ArgumentsOf(call).subspan(1)) {
    const auto is_named = [&](const auto& parameters, auto name_of) {
      return argument->keyword != nullptr &&
             std::ranges::count(parameters, argument->keyword->name, name_of) > 0;
    };
    // An unknown keyword is given to `arrivals`, so that its error can explain a misspelt `rate`.
    const bool is_passed =
        argument->keyword == nullptr || name == "spawn" ||
        (!is_named(overloads[0].parameters, &BuiltinParameter::name) &&
         is_named(call.definition->fields, [](const Field& field) { return field.name->name; }));
    (is_passed ? passed : own).push_back(argument);
  }
  call.builtin = BindToBuiltin(overloads, own, call.span, solver.reporter());
  if (call.builtin == nullptr) return kErrorType;
  PassArguments(solver, *call.definition, passed, call.span);
  for (Expr* argument : own) CheckArgument(solver, *call.builtin, *argument, kErrorType);
  return ResultOf(solver, call, kErrorType);
}

}  // namespace

TypeId CheckCall(TypeSolver& solver, Expr& call) {
  const Expr& callee = *call.operands[0];
  if (callee.kind == ExprKind::kAttribute) return CheckMethodCall(solver, call);
  if (callee.kind == ExprKind::kName && callee.symbol == nullptr) {
    const TypeId result = CheckBuiltinCall(solver, call);
    if (!IsLazy(call)) return result;
    return solver.Refuse(call.span, Text(Quote(callee.name), " can only be looped over"),
                         Text("for a list, write `list(", callee.name, "(...))`"));
  }
  if (call.definition != nullptr) return CheckDefinitionCall(solver, call, /*is_used=*/true);
  if (callee.symbol != nullptr) {
    const bool hides = !FindBuiltins(kNoReceiver, callee.name).empty();
    solver.Refuse(callee.span,
                  Text(Quote(callee.name), " is the variable of line ", callee.symbol->span.line,
                       ", not a function"),
                  hides ? "it hides the built-in of that name: rename it"
                        : "to index, write `[...]`; to multiply, `*`");
  } else if (callee.kind != ExprKind::kError) {
    solver.Refuse(callee.span, "this is not a function",
                  "is a comma or an operator missing after it?");
  }
  return kErrorType;
}

TypeId CheckDefinitionCall(TypeSolver& solver, Expr& call, bool is_used) {
  const Definition& definition = *call.definition;
  PassArguments(solver, definition, ArgumentsOf(call), call.span);
  if (definition.is_record || !is_used) return definition.type;
  if (!definition.returns_value)
    return solver.NoneType(call.span, Text(Quote(definition.name), " returns nothing"),
                           "give it a `return` with a value");
  if (definition.may_return_none) {
    solver.deferred().nones.push_back(
        {call.span, definition.type,
         Text(Quote(definition.name), " can end without returning a value"),
         "end every path through it with `return` and a value, or with `assert False`"});
  }
  return definition.type;
}

TypeId CheckBuiltinCall(TypeSolver& solver, Expr& call) {
  const std::span<const Builtin> overloads = FindBuiltins(kNoReceiver, call.operands[0]->name);
  if (overloads[0].form == Form::kSpawn || overloads[0].form == Form::kArrivals)
    return CheckProcessStart(solver, call);
  call.builtin = BindToBuiltin(overloads, ArgumentsOf(call), call.span, solver.reporter());
  if (call.builtin == nullptr) return kErrorType;
  const Builtin& builtin = *call.builtin;
  const TypeId item = call.item_type =
      builtin.form == Form::kSum ? kNumberType : solver.types().Unknown();
  if (builtin.positional == kVariadic) CheckVariadic(solver, call, item);
  for (Expr* argument : ArgumentsOf(call)) {
    if (argument->slot >= 0) CheckArgument(solver, builtin, *argument, item);
  }
  if (builtin.form == Form::kParam) solver.deferred().parameters.push_back(&call);
  if ((builtin.form == Form::kExtreme || builtin.form == Form::kSorted) &&
      BuiltinArgument(call, "key") == nullptr) {
    solver.deferred().ordered.emplace_back(call.span, item);
  }
  if (builtin.form == Form::kRange) return kNumberType;
  if (builtin.form == Form::kEnumerate) return solver.TupleOf({kNumberType, item}, call.span);
  return builtin.form == Form::kZip ? item : ResultOf(solver, call, item);
}

}  // namespace manyrun::language
