#include "engine/language/check/builtin_calls.h"

#include <algorithm>
#include <span>
#include <vector>

#include "engine/language/check/arguments.h"
#include "engine/language/check/builtin_arguments.h"
#include "engine/language/check/calls.h"
#include "engine/language/check/expressions.h"
#include "engine/language/check/items.h"
#include "engine/language/check/members.h"
#include "engine/language/check/operators.h"
#include "engine/language/check/parameters.h"
#include "engine/language/check/tuples.h"

namespace manyrun::language {
namespace {

// Passing None for a parameter whose default is None is the same as leaving it out.
bool BindBuiltin(Checker check, Expr& call, std::span<const Builtin> overloads,
                 std::span<Expr* const> arguments) {
  call.builtin = BindToBuiltin(overloads, arguments, call.span, check.model->reporter);
  if (call.builtin == nullptr) return false;
  std::erase_if(call.operands, [&](const Expr* argument) {
    if (argument->kind != ExprKind::kNone || argument->slot < 0) return false;
    const std::optional<StaticValue>& usual =
        call.builtin->parameters[argument->slot].default_value;
    return usual && std::holds_alternative<NoneConstant>(*usual);
  });
  return true;
}

TypeId ResultOf(Checker check, Expr& call, TypeId item) {
  const Builtin& builtin = *call.builtin;
  const TypeId receiver = call.receiver != nullptr ? call.receiver->type : kErrorType;
  if (builtin.receiver == TypeKind::kTuple && builtin.opcode == Opcode::kSlice)
    return SliceOfTuple(check, call);
  const bool is_of_dict = builtin.receiver == TypeKind::kDict;
  if (is_of_dict) item = check.PartOf(receiver, builtin.result_part);
  if (builtin.form == Form::kRange) item = kNumberType;
  if (builtin.form == Form::kEnumerate) item = check.TupleOf({kNumberType, item}, call.span);
  if (builtin.form == Form::kEntries)
    item = check.TupleOf({item, check.PartOf(receiver, kValuePart)}, call.span);
  if (builtin.opcode == Opcode::kDictFactory ||
      (builtin.opcode == Opcode::kDictGetOr && call.operands.size() == 2)) {
    check.Flow(kNoneType, call.type, {call.span});
  }
  if (builtin.opcode == Opcode::kSucceed && BuiltinArgument(call, "value") == nullptr) {
    check.Flow(kNoneType, item, {call.span});
  }
  if (builtin.opcode == Opcode::kJoin) return check.model->results.OfJoin(call);
  if (builtin.result == TypeKind::kProcess) return check.model->results.OfHandle(call);
  if (builtin.opcode == Opcode::kGetAny) return item;
  if (builtin.result == kNoResult) return kNoneType;
  if (builtin.result == kItemResult) return item;
  if (builtin.result == TypeKind::kLog) return check.types().Make(builtin.result, 0);
  if (!HasParts(builtin.result)) return SoleType(builtin.result);
  const TypeId container = check.ContainerOf(builtin.result, item, call.span);
  for (int part = kValuePart; builtin.result == TypeKind::kDict && part < kDictParts; ++part) {
    check.Flow(check.PartOf(receiver, part), check.PartOf(container, part), {call.span});
  }
  return container;
}

// `item` is the type that the items of the call share.
TypeId CheckBound(Checker check, Expr& call, TypeId item) {
  call.element_type = item;
  if (call.builtin->positional == kVariadic && !IsProcessStart(call)) CheckVariadic(check, call);
  for (Expr* argument : call.operands) {
    if (argument->slot >= 0) CheckArgument(check, call, *argument);
  }
  const TypeId result = ResultOf(check, call, item);
  if (call.builtin->result != kItemResult) return result;
  // The result is joined by any fallback.
  Expr* const fallback = BuiltinArgument(call, "default");
  check.Flow(result, call.type, {call.span, "the result"});
  if (fallback != nullptr) {
    check.Flow(fallback->type, call.type,
               {fallback->span, Text("`default` of ", Quote(call.builtin->name))});
  }
  return call.type;
}

// The arguments of `spawn` and `arrivals` are split between the built-in and the function.
TypeId CheckProcessStart(Checker check, Expr& call, std::span<const Builtin> overloads) {
  const Expr& callee = CalleeOf(call);
  const Symbol* const symbol = callee.symbol;
  const bool is_builtin = callee.kind == ExprKind::kName && symbol == nullptr;
  if (callee.kind == ExprKind::kError) return kErrorType;
  if (is_builtin || callee.keyword != nullptr ||
      (symbol != nullptr && symbol->kind == SymbolKind::kClass)) {
    RefuseAsProcess(check, call, nullptr);
    return kErrorType;
  }
  if (callee.kind == ExprKind::kCall) {
    check.model->guesses.emplace_back([=, &call, &callee] {
      if (check.KindOf(callee.type) == TypeKind::kUnknown) RefuseAsProcess(check, call, nullptr);
    });
  }
  std::vector<Expr*> own;
  for (Expr* argument : ArgumentsOf(call)) {
    const auto is_in = [&](const auto& parameters, auto name_of) {
      return std::ranges::count(parameters, argument->keyword->name, name_of) > 0;
    };
    // An unknown keyword is given to `arrivals`, so that its error can explain a misspelt `rate`.
    const bool is_own =
        argument->keyword != nullptr && overloads[0].form == Form::kArrivals &&
        (is_in(overloads[0].parameters, &BuiltinParameter::name) ||
         (symbol != nullptr && symbol->definition != nullptr &&
          !is_in(symbol->definition->fields, [](const Field& field) { return field.name->name; })));
    is_own ? own.push_back(argument) : static_cast<void>(CheckExpression(check, *argument));
  }
  if (!BindBuiltin(check, call, overloads, own)) return kErrorType;
  FindTargets(check, call);
  return CheckBound(check, call, kErrorType);
}

// There are no iterator objects, so `next` takes only an iterable that is made on the spot, or an
// object that has a `__next__`.
void CheckNextArgument(Checker check, Expr& call) {
  Expr& source = *BuiltinArgument(call, "iterable");
  if (CallsBuiltin(source, "iter") && source.operands.size() == 2 &&
      !IsStarred(source.operands[1])) {
    return Become(source, *source.operands[1]);
  }
  const Expr* const maker = source.kind == ExprKind::kCall ? source.operands[0] : nullptr;
  const bool is_new = maker != nullptr && maker->kind == ExprKind::kName &&
                      (maker->symbol == nullptr || maker->symbol->span.file == kLibraryFile);
  if (is_new || source.kind == ExprKind::kGenerator) return;
  check.solver().WhenKnown(CheckExpression(check, source), [=, &source] {
    if (check.KindOf(source.type) == TypeKind::kInstance) return;
    check.Refuse(source.span, Text("`next` cannot step through ", check.Describe(source.type)),
                 "for its first item, write `next(iter(x))`; to take items in turn, keep an index");
  });
}

}  // namespace

TypeId CheckBuiltinCall(Checker check, Expr& call) {
  const std::span<const Builtin> overloads = FindBuiltins(kNoReceiver, call.operands[0]->name);
  if (IsProcessStart(call)) return CheckProcessStart(check, call, overloads);
  if (!BindBuiltin(check, call, overloads, ArgumentsOf(call))) return kErrorType;
  const Form form = call.builtin->form;
  if (form == Form::kParam) return CheckParameter(check, call);
  if (form == Form::kNext) CheckNextArgument(check, call);
  const bool has_items = HasParts(call.builtin->result) || call.builtin->result == kItemResult ||
                         form == Form::kAny || form == Form::kAll;
  const TypeId item = has_items ? check.types().Unknown() : kNumberType;
  const TypeId result = CheckBound(check, call, item);
  if ((form == Form::kExtreme || form == Form::kSorted) &&
      BuiltinArgument(call, "key") == nullptr) {
    RequireOrder(check, item, call.span);
  }
  return result;
}

void CheckBuiltinMethod(Checker check, Expr& call) {
  const Expr& method = *call.operands[0];
  const Expr& receiver = *call.receiver;
  const TypeKind kind = check.KindOf(receiver.type);
  const std::span<const Builtin> overloads = FindBuiltins(kind, method.name);
  if (overloads.empty() || (method.name.starts_with('_') && !check.function->is_hidden)) {
    return RefuseMember(check, method);
  }
  if (overloads[0].form == Form::kAttribute) {
    check.Refuse(call.span, Text(Quote(method.name), " is not a method"), "remove the parentheses");
    return;
  }
  if (kind != TypeKind::kStore && RefuseLambdaInPlace(check, call)) return;
  if (overloads[0].form == Form::kLogRow) {
    call.builtin = overloads.data();
    CheckLogRow(check, call);
    return check.Flow(kNoneType, call.type, {call.span});
  }
  if (!BindBuiltin(check, call, overloads, ArgumentsOf(call))) return;
  TypeId item = kind == TypeKind::kString ? kStringType : kErrorType;
  if (HasParts(kind) && kind != TypeKind::kTuple) item = check.PartOf(receiver.type);
  if (call.builtin->opcode == Opcode::kSetAdd) check.deferred().keys.emplace_back(call.span, item);
  check.Flow(CheckBound(check, call, item), call.type,
             {call.span, Text("the result of ", Quote(method.name))});
}

const Definition* FindLibraryMethod(Checker check, TypeKind receiver, const std::string& name) {
  if (IsHandle(receiver) || !FindBuiltins(receiver, name).empty()) return nullptr;
  const Symbol* const symbol = check.model->library(
      "builtins", Text(receiver == TypeKind::kString ? "str" : NameOf(receiver), "_", name));
  return symbol != nullptr ? symbol->definition : nullptr;
}

void RefuseAsProcess(Checker check, const Expr& call, const Definition* function) {
  const std::string& name = call.operands[0]->name;
  const Expr& given = CalleeOf(call);
  if (function != nullptr && function->is_output) {
    check.Refuse(given.span, Text("the output ", Quote(function->name), " cannot be a process"),
                 "it runs by itself, at the end of the replication");
    return;
  }
  if (given.kind == ExprKind::kName || given.kind == ExprKind::kAttribute) {
    check.Refuse(given.span, Text(Quote(name), " needs one of your functions first"),
                 Text("to run anything else as a process, write `", name, "(lambda: ...",
                      name == "spawn" ? "" : ", rate=...", ")`"));
    return;
  }
  const bool is_call =
      given.kind == ExprKind::kCall && given.builtin == nullptr && !given.operands[0]->name.empty();
  const std::string callee = is_call
                                 ? Text(given.operands[0]->kind == ExprKind::kAttribute ? "x." : "",
                                        given.operands[0]->name)
                                 : "f";
  check.Refuse(given.span,
               Text(Quote(name), is_call ? " takes the function itself, not a call of it"
                                         : " needs one of your functions first"),
               Text("write `", name, "(", callee, ", arguments...",
                    name == "spawn" ? "" : ", rate=...", ")`"));
}

bool RefuseLambdaInPlace(Checker check, const Expr& call) {
  const auto lambda = std::ranges::find(call.operands, ExprKind::kLambda, &Expr::kind);
  if (lambda == call.operands.end()) return false;
  check.Refuse((*lambda)->span, "only the `get` of a Store takes a lambda here",
               "put it in a variable first");
  return true;
}

}  // namespace manyrun::language
