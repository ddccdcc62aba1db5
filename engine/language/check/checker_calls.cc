#include <algorithm>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/check/arguments.h"
#include "engine/language/check/checker.h"

namespace manyrun::language {
namespace {

std::span<Expr* const> ArgumentsOf(const Expr& call) { return std::span(call.operands).subspan(1); }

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

std::string Subject(const Builtin& builtin, const Expr& argument) {
  return Text(Quote(builtin.parameters[argument.slot].name), " of ", Quote(builtin.name));
}

}  // namespace

TypeId Checker::CheckCall(Expr& call) {
  const Expr& callee = *call.operands[0];
  if (callee.kind == ExprKind::kAttribute) return CallMethod(call);
  if (callee.kind == ExprKind::kName && callee.symbol == nullptr) {
    const TypeId result = CallBuiltin(call);
    if (!IsLazy(call)) return result;
    return Refuse(call.span, Text(Quote(callee.name), " can only be looped over"),
                  Text("for a list, write `list(", callee.name, "(...))`"));
  }
  if (call.definition != nullptr) return CallDefinition(call, /*is_used=*/true);
  if (callee.symbol != nullptr) {
    const bool hides = !FindBuiltins(kNoReceiver, callee.name).empty();
    Refuse(callee.span,
           Text(Quote(callee.name), " is the variable of line ", callee.symbol->span.line,
                ", not a function"),
           hides ? "it hides the built-in of that name: rename it"
                 : "to index, write `[...]`; to multiply, `*`");
  } else if (callee.kind != ExprKind::kError) {
    Refuse(callee.span, "this is not a function", "is a comma or an operator missing after it?");
  }
  return kErrorType;
}

TypeId Checker::CallDefinition(Expr& call, bool is_used) {
  const Definition& definition = *call.definition;
  PassArguments(definition, ArgumentsOf(call), call.span);
  if (definition.is_record || !is_used) return definition.type;
  const Returns returns = returns_[definition.index];
  if (!returns.value)
    return NoneType(call.span, Text(Quote(definition.name), " returns nothing"),
                    "give it a `return` with a value");
  if (returns.none) {
    nones_.push_back(
        {call.span, definition.type,
         Text(Quote(definition.name), " can end without returning a value"),
         "end every path through it with `return` and a value, or with `assert False`"});
  }
  return definition.type;
}

void Checker::PassArguments(const Definition& definition, std::span<Expr* const> arguments,
                            SourceSpan call) {
  for (Expr* argument : arguments) Check(*argument);
  if (!BindToDefinition(definition, arguments, call, reporter_)) return;
  for (const Expr* argument : arguments) {
    const Field& field = definition.fields[argument->slot];
    Require(argument->span, argument->type, field.name->symbol->type,
            Text(Quote(field.name->name), " of ", Quote(definition.name)),
            field.annotation != nullptr
                ? ""
                : "a parameter has one type in all the calls of its function");
  }
}

TypeId Checker::CallMethod(Expr& call) {
  Expr& method = *call.operands[0];
  Expr& receiver = *method.operands[0];
  Check(receiver);
  members_.push_back(&method);
  // The arguments cannot wait for the receiver's type, which may depend on them.
  for (Expr* argument : ArgumentsOf(call)) {
    CheckValueOrLambda(*argument, argument->keyword != nullptr ? argument->keyword->name == "key"
                                                               : argument != call.operands[1]);
  }
  const TypeId result = types_.Unknown();
  WhenKnown(receiver, receiver.type, [this, &call, &method, &receiver, result] {
    const std::span<const Builtin> ways = FindBuiltins(types_.kind(receiver.type), method.name);
    if (ways.empty() || ways[0].form == Form::kAttribute) {
      if (AttributeOf(method, receiver.type) == kErrorType) return;
      return reporter_.Error(call.span, Text(Quote(method.name), " is not a method"),
                             "remove the parentheses");
    }
    call.builtin = BindToBuiltin(ways, ArgumentsOf(call), call.span, reporter_);
    if (call.builtin == nullptr) return;
    const TypeId item =
        types_.parts(receiver.type).empty() ? kErrorType : types_.parts(receiver.type)[0];
    for (Expr* argument : ArgumentsOf(call)) FitArgument(*call.builtin, *argument, item);
    Require(call.span, ResultOf(call, item), result, Text("the result of ", Quote(method.name)));
  });
  return result;
}

// For range and the like, returns the type of the items.
TypeId Checker::CallBuiltin(Expr& call) {
  const std::span<const Builtin> ways = FindBuiltins(kNoReceiver, call.operands[0]->name);
  if (ways[0].form == Form::kSpawn || ways[0].form == Form::kArrivals) return StartProcess(call);
  call.builtin = BindToBuiltin(ways, ArgumentsOf(call), call.span, reporter_);
  if (call.builtin == nullptr) return kErrorType;
  const Builtin& builtin = *call.builtin;
  const TypeId item = call.item_type = builtin.form == Form::kSum ? kNumberType : types_.Unknown();
  if (builtin.positional == kVariadic) CheckVariadic(call, item);
  for (Expr* argument : ArgumentsOf(call)) {
    if (argument->slot >= 0) CheckArgument(builtin, *argument, item);
  }
  if (builtin.form == Form::kParam) parameters_.push_back(&call);
  if ((builtin.form == Form::kExtreme || builtin.form == Form::kSorted) &&
      BuiltinArgument(call, "key") == nullptr) {
    ordered_.emplace_back(call.span, item);
  }
  if (builtin.form == Form::kRange) return kNumberType;
  if (builtin.form == Form::kEnumerate) return TupleOf({kNumberType, item}, call.span);
  return builtin.form == Form::kZip ? item : ResultOf(call, item);
}

// Checks the arguments that have no keyword.
void Checker::CheckVariadic(Expr& call, TypeId item) {
  const std::string name = Quote(call.builtin->name);
  const std::span<Expr* const> values = PositionalArguments(call);
  if (call.builtin->form == Form::kPrint) {
    for (Expr* value : values) CheckPrintable(*value);
  } else if (values.empty()) {
    Refuse(call.span, Text(name, " needs something to work on"));
  } else if (call.builtin->form == Form::kZip) {
    std::vector<TypeId> parts;
    for (Expr* value : values) {
      parts.push_back(CheckIterable(*value));
      const Expr* inner = value;
      while (CallsBuiltin(*inner, "enumerate") && inner->builtin != nullptr)
        inner = BuiltinArgument(*inner, "iterable");
      if (inner->kind == ExprKind::kGenerator)
        Refuse(inner->span, "`zip` cannot take a generator",
               "make it a list, with square brackets");
    }
    Require(call.span, TupleOf(std::move(parts), call.span), item, "an item");
  } else if (values.size() == 1) {
    Require(call.span, CheckIterable(*values[0]), item, "an item");
  } else {
    Require(call.span, CheckAlike(values, Text("each argument of this ", name), ""), item,
            "an item");
    if (const Expr* default_value = BuiltinArgument(call, "default")) {
      Refuse(default_value->keyword->span, "`default=` is only for an iterable, which may be empty",
             "remove it");
    }
  }
}

TypeId Checker::StartProcess(Expr& call) {
  const std::string& name = call.operands[0]->name;
  const std::span<const Builtin> ways = FindBuiltins(kNoReceiver, name);
  const Expr& first = *call.operands[std::min<size_t>(1, call.operands.size() - 1)];
  if (first.kind == ExprKind::kError) return kErrorType;
  if (call.definition == nullptr || call.definition->is_record || first.keyword != nullptr) {
    const Definition* called = CalledFunction(first);
    return Refuse(
        first.span,
        Text(Quote(name), called != nullptr ? " takes the function itself, not a call of it"
                                            : " needs the name of one of your functions first"),
        Text("write `", name, "(", called != nullptr ? called->name : "f", ", arguments...",
             name == "spawn" ? "" : ", rate=...", ")`"));
  }
  if (call.definition->is_output) {
    return Refuse(first.span, Text("the output ", Quote(first.name), " cannot be a process"),
                  "it runs by itself, at the end of the replication");
  }
  std::vector<Expr*> own;
  std::vector<Expr*> passed;
  for (Expr* argument : ArgumentsOf(call).subspan(1)) {
    const auto is_named = [&](const auto& parameters, auto name_of) {
      return argument->keyword != nullptr &&
             std::ranges::count(parameters, argument->keyword->name, name_of) > 0;
    };
    // A keyword that nothing has is a fault of `arrivals`, so that a misspelt `rate` is explained.
    const bool is_passed =
        argument->keyword == nullptr || name == "spawn" ||
        (!is_named(ways[0].parameters, &BuiltinParameter::name) &&
         is_named(call.definition->fields, [](const Field& field) { return field.name->name; }));
    (is_passed ? passed : own).push_back(argument);
  }
  call.builtin = BindToBuiltin(ways, own, call.span, reporter_);
  if (call.builtin == nullptr) return kErrorType;
  PassArguments(*call.definition, passed, call.span);
  for (Expr* argument : own) CheckArgument(*call.builtin, *argument, kErrorType);
  return ResultOf(call, kErrorType);
}

TypeId Checker::ResultOf(const Expr& call, TypeId item) {
  const TypeKind kind = call.builtin->result;
  if (kind == kNoResult)
    return NoneType(call.span, Text(Quote(call.builtin->name), " returns nothing"),
                    "call it on a line of its own");
  if (kind == kItemResult) return item;
  return kind >= TypeKind::kStore ? types_.Make(kind, {item}, call.span) : SoleType(kind);
}

void Checker::CheckArgument(const Builtin& builtin, Expr& argument, TypeId item) {
  const BuiltinParameter& parameter = builtin.parameters[argument.slot];
  if (DropIfNone(parameter, argument)) return;
  const auto require_items = [&](TypeId wanted, std::string_view hint = "") {
    Require(argument.span, CheckIterable(argument), wanted,
            Text("each item in ", Subject(builtin, argument)), hint);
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
      return CheckPairs(argument);
    case Accepts::kTruths:
      if (argument.kind != ExprKind::kGenerator) return require_items(item);
      CheckClauses(argument);
      return CheckCondition(*argument.operands.back());
    case Accepts::kFlag:
    case Accepts::kPreempt:
    case Accepts::kLiteral:
    case Accepts::kFormat:
      return CheckOption(parameter, argument);
    default:
      CheckValueOrLambda(argument, parameter.accepts == Accepts::kKey);
      return FitArgument(builtin, argument, item);
  }
}

// A pair may be a list, since parameters cannot hold tuples.
void Checker::CheckPairs(Expr& argument) {
  const TypeId pair = CheckIterable(argument);
  ordered_.emplace_back(argument.span, pair);  // So that it cannot be None.
  types_.WhenKnown(pair, [this, &argument, pair] {
    const TypeId wanted = types_.kind(pair) == TypeKind::kList
                              ? ListOf(kNumberType, argument.span)
                              : TupleOf({kNumberType, kNumberType}, argument.span);
    Require(argument.span, pair, wanted, "each step of a Schedule",
            "write `Schedule([(time, value), ...])` or `Schedule(values, step=...)`");
  });
}

void Checker::CheckOption(const BuiltinParameter& parameter, Expr& argument) {
  const std::string name = Quote(parameter.name);
  if (parameter.accepts == Accepts::kFlag) {
    if (argument.kind != ExprKind::kNumber)
      Refuse(argument.span, Text(name, " must be written out, as `True` or `False`"));
  } else if (parameter.accepts == Accepts::kFormat && argument.kind == ExprKind::kString) {
    CheckPrintable(argument);
  } else if (parameter.accepts == Accepts::kPreempt) {
    const std::string text = IsPlainString(argument) ? argument.format->pieces[0] : "";
    if (PreemptNamed(text)) return;
    Refuse(argument.span,
           "`preempt` must be written out, as \"resume\", \"restart\", \"drop\" or None",
           DidYouMean(text, {"resume", "restart", "drop"}));
  } else if (!IsPlainString(argument)) {
    Refuse(argument.span, Text(name, " must be written out, in quotes"),
           parameter.accepts == Accepts::kFormat
               ? "put numbers into it with an f-string: `f\"station[{i}].utilization\"`"
               : "");
  } else if (argument.format->pieces[0].size() > kMaxNameBytes) {
    Refuse(argument.span, Text(name, " is longer than ", kMaxNameBytes, " bytes"));
  }
}

// For an argument that has been through CheckValueOrLambda.
void Checker::FitArgument(const Builtin& builtin, Expr& argument, TypeId item) {
  const BuiltinParameter& parameter = builtin.parameters[argument.slot];
  if (DropIfNone(parameter, argument)) return;
  if (IsLambda(parameter.accepts)) return FitLambda(parameter, argument, item);
  if (argument.kind == ExprKind::kLambda) {
    Check(argument);  // Refuses it.
  } else if (parameter.accepts == Accepts::kNumber || parameter.accepts == Accepts::kItem) {
    const bool is_item = parameter.accepts == Accepts::kItem;
    Require(argument.span, argument.type, is_item ? item : kNumberType, Subject(builtin, argument),
            is_item ? "all the items must have one type" : "");
  } else {
    WhenKnown(argument, argument.type, [this, &builtin, &parameter, &argument] {
      const TypeKind kind = types_.kind(argument.type);
      const bool is_sized = parameter.accepts == Accepts::kSized;
      if (is_sized ? IsSequence(kind) || kind == TypeKind::kStore
                   : kind == TypeKind::kNumber || kind == TypeKind::kSchedule)
        return;
      Refuse(argument.span, Text(Subject(builtin, argument), " must be ",
                                 is_sized ? "a list, a tuple or a Store" : "a number or a Schedule",
                                 ", but this is ", types_.Describe(argument.type)));
    });
  }
}

void Checker::FitLambda(const BuiltinParameter& parameter, Expr& lambda, TypeId item) {
  const bool takes_item = parameter.accepts != Accepts::kCondition;
  if (lambda.kind == ExprKind::kError) return;
  if (lambda.kind != ExprKind::kLambda || lambda.operands.size() != (takes_item ? 2 : 1)) {
    Refuse(lambda.span,
           Text(Quote(parameter.name), " must be a lambda with ",
                takes_item ? "one parameter" : "no parameters, so that it can be tried again"),
           takes_item ? "write `lambda item: ...`" : "write `wait_until(lambda: ...)`");
    return;
  }
  if (takes_item)
    Require(lambda.span, item, lambda.operands[0]->symbol->type, "the item that this lambda takes");
  if (parameter.accepts == Accepts::kKey)
    ordered_.emplace_back(lambda.span, lambda.operands.back()->type);
}

void Checker::CheckValueOrLambda(Expr& argument, bool is_key) {
  if (argument.kind != ExprKind::kLambda) {
    Check(argument);
  } else if (is_key) {
    Check(*argument.operands.back());
  } else {
    CheckCondition(*argument.operands.back());
  }
}

void Checker::CheckPrintable(Expr& expr) {
  if (expr.kind != ExprKind::kString) return CheckGap(expr);
  for (size_t i = 0; i < expr.operands.size(); ++i) {
    Expr& value = *expr.operands[i];
    if (expr.format->specs[i].empty()) {
      CheckGap(value);
    } else {
      Require(value.span, Check(value), kNumberType, "a value with a format");
    }
  }
}

void Checker::CheckGap(Expr& expr) {
  if (!IsChoiceOfStrings(expr)) {
    Check(expr);
  } else if (expr.kind == ExprKind::kConditional) {
    CheckCondition(*expr.operands[0]);
    CheckGap(*expr.operands[1]);
    CheckGap(*expr.operands[2]);
  }
}

}  // namespace manyrun::language
