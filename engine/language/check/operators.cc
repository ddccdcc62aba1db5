#include "engine/language/check/operators.h"

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/language/check/builtins.h"
#include "engine/language/check/expressions.h"

namespace manyrun::language {
namespace {

// The result of `+` or `*`, once the types of both operands are known.
TypeId SequenceArithmeticType(TypeSolver& solver, const ChainOperator& step, TypeId left,
                              TypeId right) {
  if (step.op == Operator::kMultiply && solver.KindOf(left) == TypeKind::kNumber)
    std::swap(left, right);
  const TypeKind kind = solver.KindOf(left);
  const std::span<const TypeId> parts = solver.types().parts(left);
  if (solver.KindOf(right) == (step.op == Operator::kAdd ? kind : TypeKind::kNumber)) {
    if (kind == TypeKind::kNumber) return kNumberType;
    if (kind == TypeKind::kList) {
      const TypeId list = solver.ListOf(parts[0], step.span);
      if (step.op == Operator::kAdd)
        solver.Require(step.span, solver.types().parts(right)[0], parts[0],
                       "an item of the list on the right");
      return list;
    }
    if (kind == TypeKind::kTuple && step.op == Operator::kAdd) {
      std::vector<TypeId> all(parts.begin(), parts.end());
      all.insert(all.end(), solver.types().parts(right).begin(), solver.types().parts(right).end());
      return solver.TupleOf(std::move(all), step.span);
    }
  }
  return solver.Refuse(step.span,
                       Text(Quote(Spelling(step.op)), " cannot combine ",
                            solver.types().Describe(left), " and ", solver.types().Describe(right)),
                       "it works on numbers, and on lists as in `a + b` and `[x] * n`");
}

}  // namespace

TypeId ArithmeticType(TypeSolver& solver, const ChainOperator& step, Expr& first, TypeId left,
                      Expr& right) {
  const int numbers =
      (solver.KindOf(left) == TypeKind::kNumber) + (solver.KindOf(right.type) == TypeKind::kNumber);
  const int numbers_needed = step.op == Operator::kAdd ? 1 : step.op == Operator::kMultiply ? 2 : 0;
  if (numbers >= numbers_needed) {
    const std::string subject = Text("each side of this ", Quote(Spelling(step.op)));
    solver.Require(first.span, left, kNumberType, subject);
    solver.Require(right.span, right.type, kNumberType, subject);
    return kNumberType;
  }
  const TypeId result = solver.types().Unknown();
  solver.WhenKnown(first, left, [&solver, &step, &right, left, result] {
    solver.WhenKnown(right, right.type, [&solver, &step, &right, left, result] {
      solver.Require(step.span, SequenceArithmeticType(solver, step, left, right.type), result,
                     "the result");
    });
  });
  return result;
}

TypeId CheckArithmetic(TypeSolver& solver, Expr& chain) {
  TypeId type = CheckExpression(solver, *chain.operands[0]);
  for (size_t i = 0; i < chain.operators.size(); ++i) {
    CheckExpression(solver, *chain.operands[i + 1]);
    type = chain.operators[i].type = ArithmeticType(solver, chain.operators[i], *chain.operands[0],
                                                    type, *chain.operands[i + 1]);
  }
  return type;
}

void CheckComparison(TypeSolver& solver, Expr& chain) {
  CheckExpression(solver, *chain.operands[0]);
  for (size_t i = 0; i < chain.operators.size(); ++i) {
    const ChainOperator& step = chain.operators[i];
    const Expr& left = *chain.operands[i];
    Expr& right = *chain.operands[i + 1];
    if (step.op == Operator::kIn || step.op == Operator::kNotIn) {
      const bool is_range = CallsBuiltin(right, "range") && &right == chain.operands.back();
      solver.Require(left.span, left.type,
                     is_range ? CheckIterable(solver, right)
                              : solver.ItemsOf(right, CheckExpression(solver, right)),
                     "what is looked for");
      continue;
    }
    solver.Require(right.span, CheckExpression(solver, right), left.type,
                   Text("the right side of this ", Quote(Spelling(step.op))));
    if (step.op <= Operator::kAtLeast) solver.deferred().ordered.emplace_back(step.span, left.type);
    const bool is_identity = step.op == Operator::kIs || step.op == Operator::kIsNot;
    if (is_identity && right.kind != ExprKind::kNone)
      solver.deferred().identities.emplace_back(step.span, left.type);
  }
}

}  // namespace manyrun::language
