#include "engine/language/analysis/named_constants.h"

#include <cstddef>

#include "absl/container/flat_hash_map.h"
#include "engine/language/syntax/constant_folding.h"

namespace manyrun::language {
namespace {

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
  } else if (IsDisplay(target) && value.kind == ExprKind::kTuple &&
             target.operands.size() == value.operands.size() &&
             std::ranges::none_of(value.operands, IsStarred)) {
    for (size_t i = 0; i < value.operands.size(); ++i) {
      NoteConstants(*target.operands[i], *value.operands[i], constants);
    }
  }
}

}  // namespace

void FoldNamedConstants(SyntaxTree& tree) {
  Constants constants;
  // The top level comes first.
  for (const Definition* function : tree.functions) {
    VisitAll(function->body, [&](const Stmt& stmt) {
      ForEachExpr(stmt, [&](Expr& expr) { Substitute(expr, constants); });
      if (function->index == 0 && stmt.kind == StmtKind::kAssign && stmt.value != nullptr) {
        NoteConstants(*stmt.targets[0], *stmt.value, constants);
      }
    });
  }
}

}  // namespace manyrun::language
