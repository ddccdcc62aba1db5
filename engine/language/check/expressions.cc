#include "engine/language/check/expressions.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "engine/language/check/builtins.h"
#include "engine/language/check/calls.h"
#include "engine/language/check/members.h"
#include "engine/language/check/operators.h"
#include "engine/language/check/targets.h"

namespace manyrun::language {
namespace {

TypeId CheckName(TypeSolver& solver, Expr& name) {
  if (name.symbol == nullptr || name.symbol->kind == SymbolKind::kDefinition) {
    return solver.Refuse(name.span,
                         Text(Quote(name.name), " is not a value: it can only be called"),
                         Text("write `", name.name, "(...)`"));
  }
  if (name.symbol->kind == SymbolKind::kException) {
    return solver.Refuse(name.span, "an exception is not a value",
                         Text("read `", name.name, ".cause` or `", name.name, ".remaining`"));
  }
  return name.symbol->type;
}

TypeId CheckIndex(TypeSolver& solver, Expr& expr) {
  Expr& sequence = *expr.operands[0];
  Expr& index = *expr.operands[1];
  CheckExpression(solver, sequence);
  solver.Require(index.span, CheckExpression(solver, index), kNumberType, "an index",
                 index.kind == ExprKind::kTuple ? "write `x[i][j]`" : "");
  const TypeId result = solver.types().Unknown();
  solver.WhenKnown(sequence, sequence.type, [&solver, &expr, &sequence, &index, result] {
    const TypeKind kind = solver.KindOf(sequence.type);
    const std::span<const TypeId> parts = solver.types().parts(sequence.type);
    TypeId item = kErrorType;
    if (!IsSequence(kind)) {
      solver.Refuse(sequence.span,
                    Text(solver.types().Describe(sequence.type), " cannot be indexed"),
                    kind == TypeKind::kStore ? "loop over it, or index `list(store)`"
                                             : "only lists and tuples can");
    } else if (kind == TypeKind::kList || index.kind != ExprKind::kNumber) {
      item = solver.ItemsOf(sequence, sequence.type);
    } else if (const double at = index.number < 0 ? index.number + parts.size() : index.number;
               at >= 0 && at < parts.size() && index.number == std::floor(index.number)) {
      expr.field = static_cast<int>(at);
      item = parts[expr.field];
    } else {
      solver.Refuse(index.span,
                    Text("a tuple of ", Count(parts.size(), "item"), " has no such index"),
                    "indices start at 0");
    }
    solver.Require(expr.span, item, result, "this item");
  });
  return result;
}

TypeId InferType(TypeSolver& solver, Expr& expr) {
  const std::vector<Expr*>& operands = expr.operands;
  switch (expr.kind) {
    case ExprKind::kError:
    case ExprKind::kForClause:
      return kErrorType;
    case ExprKind::kNumber:
      return kNumberType;
    case ExprKind::kNone:
      return solver.NoneType(expr.span);
    case ExprKind::kString:
      return solver.Refuse(
          expr.span, "strings are not values in a model",
          "number the cases and give the numbers names, as in `URGENT = 0`; to print "
          "text with values in it, use an f-string");
    case ExprKind::kName:
      return CheckName(solver, expr);
    case ExprKind::kNegate:
    case ExprKind::kPlus:
      solver.Require(operands[0]->span, CheckExpression(solver, *operands[0]), kNumberType,
                     "what follows a sign");
      return kNumberType;
    case ExprKind::kNot:
      CheckCondition(solver, *operands[0]);
      return kNumberType;
    case ExprKind::kArithmetic:
      return CheckArithmetic(solver, expr);
    case ExprKind::kComparison:
      CheckComparison(solver, expr);
      return kNumberType;
    case ExprKind::kAnd:
    case ExprKind::kOr:
      return CheckSameType(solver, operands, "each side of an `and` or `or` whose value is used",
                           "make each side a comparison, such as `x is not None` or `len(x) > 0`");
    case ExprKind::kConditional:
      CheckCondition(solver, *operands[0]);
      return CheckSameType(solver, std::span(operands).subspan(1), "the value after `else`",
                           "both values must have one type");
    case ExprKind::kTuple: {
      std::vector<TypeId> parts(operands.size());
      std::ranges::transform(operands, parts.begin(),
                             [&](Expr* item) { return CheckExpression(solver, *item); });
      return solver.TupleOf(std::move(parts), expr.span);
    }
    case ExprKind::kList:
      return solver.ListOf(CheckSameType(solver, operands, "an item of this list",
                                         "a list holds one type: mix types in a tuple or a record"),
                           expr.span);
    case ExprKind::kIndex:
      return CheckIndex(solver, expr);
    case ExprKind::kAttribute:
      return CheckAttribute(solver, expr);
    case ExprKind::kCall:
      return CheckCall(solver, expr);
    case ExprKind::kLambda:
      return solver.Refuse(
          expr.span, "a lambda can only be a `key=`, a `where=` or the condition of `wait_until`",
          "define a function with `def`");
    case ExprKind::kComprehension:
      CheckClauses(solver, expr);
      return solver.ListOf(CheckExpression(solver, *operands.back()), expr.span);
    case ExprKind::kGenerator:
      return solver.Refuse(
          expr.span, "a generator can only be looped over, or passed to a built-in such as `sum`",
          "make it a list, with square brackets");
  }
  return kErrorType;
}

}  // namespace

TypeId CheckExpression(TypeSolver& solver, Expr& expr) {
  return expr.type = InferType(solver, expr);
}

void CheckCondition(TypeSolver& solver, Expr& expr) {
  if (expr.kind == ExprKind::kAnd || expr.kind == ExprKind::kOr ||
      expr.kind == ExprKind::kConditional) {
    for (Expr* operand : expr.operands) CheckCondition(solver, *operand);
  } else {
    CheckExpression(solver, expr);
  }
}

void CheckDiscarded(TypeSolver& solver, Expr& expr) {
  if (CalledFunction(expr) != nullptr) {
    expr.type = CheckDefinitionCall(solver, expr, /*is_used=*/false);
  } else if (expr.kind == ExprKind::kConditional) {
    CheckCondition(solver, *expr.operands[0]);
    CheckDiscarded(solver, *expr.operands[1]);
    CheckDiscarded(solver, *expr.operands[2]);
  } else if (expr.kind == ExprKind::kComparison && expr.operators[0].op == Operator::kEqual) {
    solver.Refuse(expr.span, "the result of this comparison is not used", "to assign, write `=`");
  } else {
    CheckCondition(solver, expr);
  }
}

TypeId CheckSameType(TypeSolver& solver, std::span<Expr* const> exprs, std::string_view subject,
                     std::string_view hint) {
  if (exprs.empty()) return solver.types().Unknown();
  const TypeId type = CheckExpression(solver, *exprs[0]);
  for (Expr* expr : exprs.subspan(1))
    solver.Require(expr->span, CheckExpression(solver, *expr), type, subject, hint);
  return type;
}

TypeId CheckIterable(TypeSolver& solver, Expr& expr) {
  if (expr.kind == ExprKind::kGenerator) {
    CheckClauses(solver, expr);
    return CheckExpression(solver, *expr.operands.back());
  }
  if (CallsBuiltin(expr, "range") || CallsBuiltin(expr, "enumerate") || CallsBuiltin(expr, "zip"))
    return CheckBuiltinCall(solver, expr);
  return solver.ItemsOf(expr, CheckExpression(solver, expr));
}

void CheckClauses(TypeSolver& solver, Expr& comprehension) {
  for (Expr* clause : std::span(comprehension.operands).first(comprehension.operands.size() - 1)) {
    if (clause->kind == ExprKind::kForClause) {
      CheckTarget(solver, *clause->operands[1], CheckIterable(solver, *clause->operands[0]));
    } else {
      CheckCondition(solver, *clause);
    }
  }
}

}  // namespace manyrun::language
