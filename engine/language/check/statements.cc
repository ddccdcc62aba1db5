#include "engine/language/check/statements.h"

#include <utility>

#include "engine/language/check/annotations.h"
#include "engine/language/check/expressions.h"
#include "engine/language/check/items.h"
#include "engine/language/check/operators.h"
#include "engine/language/check/targets.h"

namespace manyrun::language {
namespace {

void CheckBlock(Checker check, const Block& block);

void CheckAssign(Checker check, Stmt& stmt) {
  Expr& first = *stmt.targets[0];
  if (first.symbol != nullptr && first.symbol->is_variable()) {
    ApplyAnnotation(check, stmt.annotation, first.symbol->type, first.name);
  }
  if (stmt.value == nullptr) return;
  if (stmt.value->kind == ExprKind::kGenerator && !IsDisplay(first)) {
    check.Refuse(stmt.value->span,
                 "a generator can only be looped over, or passed to a function such as `sum`",
                 "make it a list, with square brackets");
  }
  if (DeclaresParameter(*stmt.value)) stmt.value->annotation = stmt.annotation;
  TypeId type = CheckExpression(check, *stmt.value);
  if (stmt.value->kind == ExprKind::kCall && !check.function->is_hidden)
    check.deferred().assigned_results.push_back(stmt.value);
  if (stmt.annotation != nullptr && IsPart(first)) {
    type = check.types().Unknown();
    ApplyAnnotation(check, stmt.annotation, type, first.name);
    check.Flow(stmt.value->type, type, {stmt.value->span});
  }
  for (Expr* target : stmt.targets) CheckTarget(check, *target, type);
}

void CheckWith(Checker check, Stmt& stmt) {
  Expr& value = *stmt.value;
  CheckExpression(check, value);
  const Expr& callee = value.kind == ExprKind::kCall ? *value.operands[0] : value;
  const auto refuse = [=, &value] {
    check.Refuse(
        value.span, "`with` can only hold the units of a resource",
        "write `with r.seize():`, `with seize_any([...]) as r:` or `with seize_all([...]):`");
  };
  if (&callee != &value && callee.kind == ExprKind::kAttribute && callee.name == "seize") {
    const TypeId receiver = callee.operands[0]->type;
    check.solver().WhenKnown(receiver, [=] {
      if (check.KindOf(receiver) == TypeKind::kInstance) refuse();
    });
  } else if (!CallsBuiltin(value, "seize_any") && !CallsBuiltin(value, "seize_all") &&
             callee.kind != ExprKind::kError) {
    refuse();
  }
  for (Expr* target : stmt.targets) CheckTarget(check, *target, value.type);
}

void CheckReturn(Checker check, const Stmt& stmt) {
  const Definition& function = *check.function;
  check.Flow(stmt.value != nullptr ? CheckExpression(check, *stmt.value) : kNoneType, function.type,
             {stmt.value != nullptr ? stmt.value->span : stmt.span,
              Text("the result of ", Quote(function.name)), "a function returns one type"});
}

// Leaves the blocks within it to CheckBlock.
void CheckStatement(Checker check, Stmt& stmt) {
  if (stmt.message != nullptr) CheckExpression(check, *stmt.message);
  switch (stmt.kind) {
    case StmtKind::kExpression:
      return CheckDiscarded(check, *stmt.value);
    case StmtKind::kAssign:
      return CheckAssign(check, stmt);
    case StmtKind::kUpdate:
      CheckExpression(check, *stmt.targets[0]);
      CheckExpression(check, *stmt.value);
      return CheckTarget(check, *stmt.targets[0],
                         CheckUpdate(check, stmt.update, *stmt.targets[0], *stmt.value));
    case StmtKind::kFor:
      return CheckTarget(check, *stmt.targets[0], CheckIterable(check, *stmt.value));
    case StmtKind::kWith:
      return CheckWith(check, stmt);
    case StmtKind::kReturn:
      return CheckReturn(check, stmt);
    case StmtKind::kAssert:
      if (stmt.value->kind == ExprKind::kTuple) {
        check.Refuse(stmt.value->span, "a tuple is always true, so this would check nothing",
                     "remove the parentheses");
      }
      return CheckCondition(check, *stmt.value);
    case StmtKind::kWhile:
      return CheckCondition(check, *stmt.value);
    default:
      return;
  }
}

// Puts a failure in place of the block, until a value arrives that can lead there.
void CheckIfReached(Checker check, Block& block, const Expr& tested, bool if_none) {
  Stmt* const failure = check.tree().NewStmt(StmtKind::kRaise, tested.span);
  failure->message = check.tree().NewString("this is None", tested.span);
  const auto restore = [check, &block, own = std::exchange(block, {failure})] {
    block = own;
    check.model->tasks.emplace_back([check, own] { CheckBlock(check, own); });
  };
  if_none ? check.solver().WhenNone(tested.type, restore)
          : check.solver().WhenKnown(tested.type, restore);
}

// The library's `if key is None:` chooses between code for different types, so only the side that
// is needed is checked. Returns false for any other `if`.
bool CheckChoiceByNone(Checker check, Stmt& stmt) {
  Branch& last = stmt.branches.back();
  const Expr& test = *last.test;
  if (!check.function->is_hidden || test.operators.size() != 1 ||
      test.operators[0].op != Operator::kIs)
    return false;
  for (const Branch& branch : std::span(stmt.branches).first(stmt.branches.size() - 1))
    CheckBlock(check, branch.body);
  CheckIfReached(check, last.body, *test.operands[0], /*if_none=*/true);
  if (!stmt.otherwise.empty())
    CheckIfReached(check, stmt.otherwise, *test.operands[0], /*if_none=*/false);
  return true;
}

void CheckBlock(Checker check, const Block& block) {
  for (Stmt* stmt : block) {
    if (check.model->reporter.full()) return;
    CheckStatement(check, *stmt);
    for (const Branch& branch : stmt->branches) {
      if (stmt->kind == StmtKind::kIf) CheckCondition(check, *branch.test);
    }
    check.solver().Solve();
    if (stmt->kind == StmtKind::kIf && CheckChoiceByNone(check, *stmt)) continue;
    ForEachBlock(*stmt, [&](const Block& inner) { CheckBlock(check, inner); });
  }
}

}  // namespace

void CheckBody(Checker check) {
  const Definition& function = *check.function;
  // The statement that is missing from a damaged function may have been a `return`.
  if (CanComplete(function.body))
    check.Flow(function.is_damaged ? kErrorType : kNoneType, function.type, {function.span});
  CheckBlock(check, function.body);
}

}  // namespace manyrun::language
