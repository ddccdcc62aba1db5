#include "engine/language/folding.h"

#include <cmath>
#include <cstddef>

#include "absl/container/flat_hash_map.h"

namespace manyrun::language {
namespace {

// NaN for what is left to the VM, such as an error.
double Apply(Operator op, double a, double b) {
  switch (op) {
    case Operator::kAdd:
      return a + b;
    case Operator::kSubtract:
      return a - b;
    case Operator::kMultiply:
      return a * b;
    case Operator::kDivide:
      return b == 0 ? NAN : a / b;
    default:
      return NAN;
  }
}

void BecomeNumber(Expr& expr, double number) {
  expr.kind = ExprKind::kNumber;
  expr.number = number;
  expr.operands.clear();
}

void FoldChain(Expr& chain) {
  Expr& first = *chain.operands[0];
  size_t folded = 0;
  for (; folded < chain.steps.size(); ++folded) {
    const Expr& next = *chain.operands[folded + 1];
    const double result = Apply(chain.steps[folded].op, first.number, next.number);
    if (next.kind != ExprKind::kNumber || std::isnan(result)) break;
    first.number = result;
    first.span = chain.steps[folded].span;
  }
  chain.operands.erase(chain.operands.begin() + 1, chain.operands.begin() + 1 + folded);
  chain.steps.erase(chain.steps.begin(), chain.steps.begin() + folded);
  if (chain.steps.empty()) BecomeNumber(chain, first.number);
}

using Constants = absl::flat_hash_map<const Symbol*, double>;

void Substitute(Expr& expr, const Constants& constants) {
  for (Expr* operand : expr.operands) Substitute(*operand, constants);
  const auto found = constants.find(expr.symbol);
  if (found == constants.end() || expr.may_be_unassigned) return Fold(expr);
  BecomeNumber(expr, found->second);
  expr.symbol = nullptr;
}

void NoteConstants(const Expr& target, const Expr& value, Constants& constants) {
  if (IsGlobal(target) && target.symbol->assignments == 1 && value.kind == ExprKind::kNumber) {
    constants[target.symbol] = value.number;
  } else if (IsDisplay(target) && value.kind == ExprKind::kTuple) {
    for (size_t i = 0; i < value.operands.size(); ++i) {
      NoteConstants(*target.operands[i], *value.operands[i], constants);
    }
  }
}

}  // namespace

void FoldNamedConstants(SyntaxTree& tree) {
  Constants constants;
  // The top level comes first.
  for (const Definition& function : tree.functions) {
    VisitAll(function.body, [&](const Stmt& stmt) {
      ForEachExpr(stmt, [&](Expr& expr) { Substitute(expr, constants); });
      if (function.index == 0 && stmt.kind == StmtKind::kAssign && stmt.value != nullptr) {
        NoteConstants(*stmt.targets[0], *stmt.value, constants);
      }
    });
  }
}

void Fold(Expr& expr) {
  if (expr.operands.empty() || expr.operands[0]->kind != ExprKind::kNumber) return;
  if (expr.kind == ExprKind::kNegate) BecomeNumber(expr, -expr.operands[0]->number);
  if (expr.kind == ExprKind::kPlus) BecomeNumber(expr, expr.operands[0]->number);
  if (expr.kind == ExprKind::kArithmetic) FoldChain(expr);
}

}  // namespace manyrun::language
