#include "engine/language/check/calls.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/check/arguments.h"
#include "engine/language/check/builtin_calls.h"
#include "engine/language/check/expressions.h"
#include "engine/language/check/function_values.h"
#include "engine/language/check/objects.h"
#include "engine/language/check/shorthands.h"
#include "engine/language/syntax/cloning.h"

namespace manyrun::language {
namespace {

// Those that go to the function, and not to `arrivals`.
std::vector<Expr*> PassedArguments(const Expr& call) {
  std::vector<Expr*> passed;
  if (call.kind != ExprKind::kCall) return passed;
  std::ranges::copy_if(ArgumentsOf(call), std::back_inserter(passed), [](const Expr* argument) {
    return argument->slot < 0 && !argument->is_supplied;
  });
  return passed;
}

// Fills in the target's arguments, with the defaults. Returns false if they do not fit.
bool BindTarget(Checker check, Expr& call, std::span<const Field> fields, const std::string& name,
                SourceSpan definition, Target& target) {
  Binding binding =
      BindToFields(fields, name, definition, PassedArguments(call), call.span, check.tree());
  if (binding.fault) {
    check.deferred().misfits.emplace_back(&call, *std::move(binding.fault));
    return false;
  }
  target.arguments = std::move(binding.arguments);
  for (size_t i = 0; i < fields.size(); ++i) {
    Expr*& argument = target.arguments[i];
    if (argument == nullptr) argument = fields[i].default_value;
    if (argument == nullptr || argument->kind == ExprKind::kClosureField) continue;
    if (argument == fields[i].default_value && argument->kind == ExprKind::kCall) {
      argument = call.operands.emplace_back(CloneExpr(check.tree(), *argument, call.span));
      argument->is_supplied = true;
    }
    CheckExpression(check, *argument);
  }
  return true;
}

// `self` is the type of the receiver, if the target takes it.
void Connect(Checker check, Expr& call, const Definition& pattern, const Target& target,
             TypeId self) {
  const bool is_started = IsProcessStart(call) && !target.is_forwarder;
  if (is_started && (pattern.is_output || pattern.is_hidden))
    return RefuseAsProcess(check, call, &pattern);
  const bool is_dispatched =
      call.receiver != nullptr && check.types().classes(call.receiver->type).size() > 1;
  if (is_dispatched && ++check.model->dispatches > kMaxDispatches) {
    throw InferenceLimit{{call.span,
                          Text("the model's calls choose among more than ", kMaxDispatches,
                               " methods and functions in all"),
                          "make such a call in one function, and call that"}};
  }
  std::vector<TypeId> types;
  std::vector<SourceSpan> places;
  if (target.takes_receiver && !pattern.is_closure) {
    types.push_back(self);
    places.push_back(call.span);
  }
  for (const Expr* argument : target.arguments) {
    const bool is_in_closure =
        argument->kind == ExprKind::kClosureField && argument->operands.empty();
    types.push_back(is_in_closure ? target.receiver->field_types[argument->field] : argument->type);
    places.push_back(argument->span.file == kLibraryFile ? call.span : argument->span);
  }
  const auto add_target = [=, &call](Definition& function) {
    for (size_t i = 0; i < types.size(); ++i) {
      const Field& field = function.fields[i];
      check.Flow(types[i], field.name->symbol->type,
                 {places[i], Text(Quote(field.name->name), " of ", Quote(function.name))});
    }
    function.is_process |= is_started;
    call.targets.emplace_back(target).function = &function;
    if (IsProcessStart(call)) check.model->results.AddStart(call, call.targets.back());
    if (call.is_discarded || IsProcessStart(call) ||
        (call.kind == ExprKind::kCall && call.named_class != nullptr))
      return;
    check.Flow(function.type, call.type,
               {call.span, "the result of this call", "all that it may call must return one type"});
  };
  check.model->instances.Find({&pattern, target.takes_receiver ? target.receiver : nullptr, types,
                               check.function, call.span, add_target});
}

void CallFunction(Checker check, Expr& call, const Definition& pattern, Target target = {},
                  TypeId self = kErrorType) {
  const size_t skipped = target.takes_receiver && !pattern.is_closure ? 1 : 0;
  const SourceSpan definition = pattern.span.file == kLibraryFile ? SourceSpan() : pattern.span;
  if (BindTarget(check, call, std::span(pattern.fields).subspan(skipped), pattern.name, definition,
                 target)) {
    Connect(check, call, pattern, target, self);
  }
}

void CallByForwarder(Checker check, Expr& call, Class& type, const Forwarding& forwarding) {
  Target target = {.receiver = &type, .takes_receiver = true, .is_forwarder = true};
  std::ranges::copy_if(ArgumentsOf(call), std::back_inserter(target.arguments),
                       [](const Expr* argument) { return !argument->is_supplied; });
  const Definition& forwarder = MakeForwarder(check, call, target.arguments, forwarding);
  Connect(check, call, forwarder, target, check.types().Of(type));
}

void Construct(Checker check, Expr& call, Class& type) {
  call.named_class = &type;
  const TypeId object = ObjectType(check, type);
  check.Flow(object, call.type, {call.span});
  const Definition* const constructor = type.FindMethod("__init__");
  if (type.has_own_constructor && constructor != nullptr) {
    return CallFunction(check, call, *constructor, {.receiver = &type, .takes_receiver = true},
                        object);
  }
  Target target;
  if (!BindTarget(check, call, type.fields, type.name, type.span, target)) return;
  call.targets = {target};
  for (size_t i = 0; i < type.fields.size(); ++i) {
    const Expr* const argument = target.arguments[i];
    if (argument == nullptr) continue;
    const std::string& name = type.fields[i].name->name;
    check.Flow(argument->type, AttributeOf(check, type, name).type,
               {argument->span, Text(Quote(name), " of ", Quote(type.name))});
  }
  if (type.kind != Class::kDataclass || type.FindMethod("__post_init__") == nullptr) return;
  call.helper =
      check.NewMethodCall(check.NewOperand(0, object, call.span), "__post_init__", {}, call.span);
  CheckDiscarded(check, *call.helper);
}

// For one class of the receiver of `receiver.name(...)`.
void CallMember(Checker check, Expr& call, Class& type) {
  const Expr& attribute = CalleeOf(call);
  const ClassMember* const member =
      (attribute.named_class != nullptr ? *attribute.named_class : type).Find(attribute.name);
  if (member != nullptr && member->kind <= ClassMember::kStaticMethod)
    return CallMethod(check, call, *member, type);
  const auto forward = [=, &call, &type, &attribute] {
    CallByForwarder(check, call, type, {Forwarding::kToValue, &attribute});
  };
  member != nullptr
      ? forward()
      : check.solver().WhenKnown(AttributeOf(check, type, attribute.name).type, forward);
}

void CallAttribute(Checker check, Expr& call) {
  Expr& attribute = CalleeOf(call);
  Expr& receiver = *attribute.operands[0];
  call.receiver = &receiver;
  check.deferred().members.push_back(&attribute);
  CheckExpression(check, receiver);
  check.Use(receiver, [=, &call, &attribute, &receiver] {
    const TypeKind kind = check.KindOf(receiver.type);
    if (kind == TypeKind::kInstance || kind == TypeKind::kNumber) {
      if (!RefuseLambdaInPlace(check, call)) {
        check.solver().ForEachClass(receiver.type,
                                    [=, &call](Class& type) { CallMember(check, call, type); });
      }
    } else if (IsProcessStart(call)) {
      RefuseAsProcess(check, call, nullptr);
    } else if (const Definition* const method = FindLibraryMethod(check, kind, attribute.name)) {
      CallFunction(check, call, *method, {.takes_receiver = true}, receiver.type);
    } else {
      CheckBuiltinMethod(check, call);
    }
  });
}

// For one class of a value that is called.
void CallObject(Checker check, Expr& call, Class& type) {
  const Symbol* const named = type.kind == Class::kFunctionName ? type.callee->symbol : nullptr;
  if (type.kind == Class::kClosure) {
    CallFunction(check, call, *type.function, {.receiver = &type, .takes_receiver = true});
  } else if (named != nullptr && named->kind == SymbolKind::kFunction) {
    CallFunction(check, call, *named->definition, {.receiver = &type});
  } else if (type.is_callable()) {
    const bool is_bound = type.kind == Class::kBoundMethod;
    CallByForwarder(check, call, type,
                    {is_bound ? Forwarding::kToMethod : Forwarding::kToName, type.callee, &type});
  } else if (type.FindMethod("__call__") != nullptr) {
    CallMethod(check, call, *type.Find("__call__"), type);
  } else {
    check.deferred().misfits.emplace_back(
        &call, Diagnostic{CalleeOf(call).span,
                          Text(check.Describe(check.types().Of(type)), " is not a function"),
                          "call one of its methods"});
  }
}

void RefuseAsFunction(Checker check, const Expr& callee) {
  if (callee.symbol == nullptr) {
    check.Refuse(callee.span, "this is not a function",
                 "is a comma or an operator missing after it?");
    return;
  }
  check.Refuse(callee.span,
               Text(Quote(callee.name), " is the variable of line ", callee.symbol->span.line,
                    ", not a function"),
               IsBuiltinFunction(callee.name) ? "it hides the built-in of that name: rename it"
                                              : "to index, write `[...]`; to multiply, `*`");
}

void CallValue(Checker check, Expr& call) {
  Expr& callee = CalleeOf(call);
  call.receiver = &callee;
  CheckExpression(check, callee);
  check.Use(callee, [=, &call, &callee] {
    if (check.KindOf(callee.type) == TypeKind::kInstance) {
      check.solver().ForEachClass(callee.type,
                                  [=, &call](Class& type) { CallObject(check, call, type); });
    } else {
      IsProcessStart(call) ? RefuseAsProcess(check, call, nullptr)
                           : RefuseAsFunction(check, callee);
    }
  });
}

// For a call with no starred arguments. Gives its type, if that is not `call.type`.
TypeId CheckPlainCall(Checker check, Expr& call) {
  const Expr& callee = *call.operands[0];
  if (callee.kind == ExprKind::kName && callee.symbol == nullptr)
    return CheckBuiltinCall(check, call);
  for (Expr* argument : ArgumentsOf(call)) {
    if (argument->kind != ExprKind::kLambda) CheckExpression(check, *argument);
  }
  FindTargets(check, call);
  return call.type;
}

void ExpandAndCheck(Checker check, Expr& call) {
  const auto starred = std::ranges::find_if(call.operands, IsStarred);
  if (starred == call.operands.end())
    return check.Flow(CheckPlainCall(check, call), call.type, {call.span});
  Expr& sequence = *(*starred)->operands[0];
  CheckExpression(check, sequence);
  check.Use(sequence, [=, &call] {
    if (ExpandStarredArgument(check, call)) ExpandAndCheck(check, call);
  });
}

}  // namespace

TypeId CheckCall(Checker check, Expr& call) {
  if (RewriteShorthand(check, call)) return CheckExpression(check, call);
  if (!check.function->is_hidden) check.deferred().results.push_back(&call);
  call.type = check.types().Unknown();
  if (std::ranges::none_of(call.operands, IsStarred)) return CheckPlainCall(check, call);
  ExpandAndCheck(check, call);
  return call.type;
}

void FindTargets(Checker check, Expr& call) {
  const Expr& callee = CalleeOf(call);
  const Symbol* const symbol = callee.symbol;
  const Expr* const owner = callee.kind == ExprKind::kAttribute ? callee.operands[0] : nullptr;
  if (owner != nullptr &&
      (owner->symbol == nullptr || owner->symbol->kind != SymbolKind::kException)) {
    CallAttribute(check, call);
  } else if (symbol != nullptr && symbol->kind == SymbolKind::kFunction) {
    CallFunction(check, call, *symbol->definition);
  } else if (symbol != nullptr && symbol->kind == SymbolKind::kClass) {
    Construct(check, call, *symbol->named_class);
  } else {
    CallValue(check, call);
  }
}

void CallMethod(Checker check, Expr& call, const ClassMember& method, Class& type) {
  CallFunction(check, call, *method.function,
               {.receiver = &type, .takes_receiver = method.kind != ClassMember::kStaticMethod},
               check.types().Of(type));
}

}  // namespace manyrun::language
