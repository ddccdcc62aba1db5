#include "engine/language/check/function_values.h"

#include <utility>
#include <vector>

#include "engine/language/check/expressions.h"
#include "engine/language/check/objects.h"

namespace manyrun::language {
namespace {

Symbol& AddForwarderLocal(SyntaxTree& tree, Definition& forwarder, bool is_argument) {
  Symbol* const symbol = tree.AddSymbol({.name = "this argument",
                                         .span = forwarder.span,
                                         .owner = &forwarder,
                                         .assignments = 1,
                                         .is_argument = is_argument,
                                         .is_read = true,
                                         .is_fresh = false});
  if (is_argument) forwarder.fields.push_back({tree.NewName(*symbol, forwarder.span)});
  return *forwarder.locals.emplace_back(symbol);
}

Expr* NameOfFunction(SyntaxTree& tree, const Expr& name, SourceSpan span) {
  return name.symbol != nullptr ? tree.NewName(*name.symbol, span) : tree.NewName(name.name, span);
}

Expr* ForwardedCallee(SyntaxTree& tree, Definition& forwarder, const Forwarding& forwarding) {
  const SourceSpan span = forwarder.span;
  const Expr& callee = *forwarding.callee;
  if (forwarding.kind == Forwarding::kToName) return NameOfFunction(tree, callee, span);
  Expr* owner = tree.NewName(*forwarder.locals[0], span);
  if (forwarding.kind == Forwarding::kToMethod) {
    owner = tree.NewExpr(ExprKind::kClosureField, span, {owner});
    owner->named_class = forwarding.bound_method;
    owner->field = 0;
  }
  Expr* const attribute = tree.NewAttribute(owner, callee.name, span);
  attribute->named_class = callee.named_class;
  if (forwarding.kind == Forwarding::kToMethod) return attribute;
  Symbol& value = AddForwarderLocal(tree, forwarder, /*is_argument=*/false);
  value.name = callee.name;
  forwarder.body.push_back(tree.NewAssignment(tree.NewName(value, span), attribute));
  return tree.NewName(value, span);
}

}  // namespace

TypeId CheckClosure(Checker check, Expr& closure) {
  Class& type = check.tree().AddClass(Class::kClosure, closure.definition->name, closure.span);
  closure.named_class = &type;
  type.function = closure.definition;
  for (Expr* operand : closure.operands) {
    if (type.captured.size() < type.function->captures.size())
      type.captured.push_back(operand->symbol);
    type.field_types.push_back(CheckExpression(check, *operand));
  }
  return ObjectType(check, type);
}

TypeId CheckFunctionName(Checker check, Expr& name) {
  Class*& type = check.model->function_names[{name.symbol, name.name}];
  if (type == nullptr) {
    type = &check.tree().AddClass(Class::kFunctionName, name.name, name.span);
    type->callee = &check.tree().expressions.emplace_back(name);
  }
  name.kind = ExprKind::kClosure;
  name.named_class = type;
  name.symbol = nullptr;
  return ObjectType(check, *type);
}

Class& NewBoundMethodClass(Checker check, const Expr& method, TypeId owner) {
  Class& type = check.tree().AddClass(Class::kBoundMethod, method.name, method.span);
  type.callee = &check.tree().expressions.emplace_back(method);
  type.field_types = {owner};
  return type;
}

Definition& MakeForwarder(Checker check, const Expr& call, std::span<Expr* const> arguments,
                          const Forwarding& forwarding) {
  SyntaxTree& tree = check.tree();
  Definition& forwarder = tree.definitions.emplace_back(
      Definition{.name = forwarding.callee->name, .span = call.span, .is_hidden = true});
  AddForwarderLocal(tree, forwarder, /*is_argument=*/true);
  std::vector<Expr*> passed;
  for (const Expr* argument : arguments) {
    passed.push_back(
        tree.NewName(AddForwarderLocal(tree, forwarder, /*is_argument=*/true), argument->span));
    passed.back()->keyword = argument->keyword;
  }
  Expr* callee = ForwardedCallee(tree, forwarder, forwarding);
  if (IsProcessStart(call)) {
    passed.insert(passed.begin(),
                  std::exchange(callee, tree.NewName(call.operands[0]->name, call.span)));
  }
  forwarder.body.push_back(
      tree.NewStmt(call.is_discarded ? StmtKind::kExpression : StmtKind::kReturn, call.span));
  forwarder.body.back()->value = tree.NewCall(callee, std::move(passed), call.span);
  return forwarder;
}

Expr& WrapInLambda(Checker check, Expr& value, bool takes_item, bool allows_none) {
  SyntaxTree& tree = check.tree();
  const SourceSpan span = value.span;
  Symbol& function = check.NewHiddenVariable(span);
  std::vector<Expr*> operands;
  std::vector<Expr*> arguments;
  if (takes_item) {
    Symbol& item = check.NewHiddenVariable(span);
    operands = {tree.NewName(item, span)};
    arguments = {tree.NewName(item, span)};
  }
  // A function that is named can be called by that name, and need not be passed along.
  const bool is_named =
      value.kind == ExprKind::kClosure && value.named_class->kind == Class::kFunctionName;
  Expr* body = tree.NewCall(is_named ? NameOfFunction(tree, *value.named_class->callee, span)
                                     : tree.NewName(function, span),
                            arguments, span);
  if (allows_none && !is_named) {
    Expr* const is_none =
        tree.NewExpr(ExprKind::kComparison, span,
                     {tree.NewName(function, span), tree.NewExpr(ExprKind::kNone, span)});
    is_none->operators = {{Operator::kIs, span}};
    body = tree.NewExpr(ExprKind::kOr, span, {is_none, body});
  }
  operands.push_back(body);
  Expr& lambda = *tree.NewExpr(ExprKind::kLambda, span, operands);
  lambda.keyword = std::exchange(value.keyword, nullptr);
  lambda.slot = std::exchange(value.slot, -1);
  if (is_named) return lambda;
  lambda.helper = tree.NewExpr(ExprKind::kNamed, span, {&value, tree.NewName(function, span)});
  CheckExpression(check, *lambda.helper);
  return lambda;
}

}  // namespace manyrun::language
