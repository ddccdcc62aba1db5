#include "engine/language/syntax/constant_folding.h"

#include <cstddef>
#include <optional>

#include "engine/bytecode/folding.h"

namespace manyrun::language {
namespace {

void FoldChain(Expr& chain) {
  Expr& first = *chain.operands[0];
  size_t folded = 0;
  for (; folded < chain.operators.size(); ++folded) {
    const Expr& next = *chain.operands[folded + 1];
    if (next.kind != ExprKind::kNumber) break;
    const std::optional<double> result =
        FoldArithmetic(ArithmeticOpcode(chain.operators[folded].op), first.number, next.number);
    if (!result) break;
    first.number = *result;
    first.span = chain.operators[folded].span;
  }
  chain.operands.erase(chain.operands.begin() + 1, chain.operands.begin() + 1 + folded);
  chain.operators.erase(chain.operators.begin(), chain.operators.begin() + folded);
  if (chain.operators.empty()) BecomeNumber(chain, first.number);
}

}  // namespace

void BecomeNumber(Expr& expr, double number) {
  expr.kind = ExprKind::kNumber;
  expr.number = number;
  expr.operands.clear();
}

void Fold(Expr& expr) {
  if (expr.operands.empty() || expr.operands[0]->kind != ExprKind::kNumber) return;
  if (expr.kind == ExprKind::kNegate) BecomeNumber(expr, -expr.operands[0]->number);
  if (expr.kind == ExprKind::kPlus) BecomeNumber(expr, expr.operands[0]->number);
  if (expr.kind == ExprKind::kArithmetic) FoldChain(expr);
}

}  // namespace manyrun::language
