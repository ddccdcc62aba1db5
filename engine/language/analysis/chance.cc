#include "engine/language/analysis/chance.h"

#include <algorithm>

namespace manyrun::language {

ChanceTracker::ChanceTracker(const SyntaxTree& tree, const TypeTable& types)
    : tree_(tree), types_(types), varies_(tree.symbols.size()), users_(tree.symbols.size()) {
  for (const Symbol& user : tree.symbols) {
    if (user.definition == nullptr) continue;
    const auto note = [&](const Expr& expr) {
      if (expr.symbol != nullptr) users_[expr.symbol->index].push_back(&user);
    };
    for (const Stmt* stmt : user.definition->body) VisitAllExprs(*stmt, note);
    for (const Field& field : user.definition->fields) {
      if (field.default_value != nullptr) note(*field.default_value);
    }
  }
}

void ChanceTracker::Enter(const Stmt& stmt) {
  if ((stmt.effects & kDraws) != 0) StartDrawing();
}

bool ChanceTracker::IsFixed(const Symbol& function) const {
  return (function.definition->effects & (kDraws | kReads)) == 0 && !varies_[function.index];
}

void ChanceTracker::StartDrawing() {
  if (has_drawn_) return;
  has_drawn_ = true;
  for (const Symbol& symbol : tree_.symbols) {
    const bool is_variable = symbol.kind == SymbolKind::kGlobal && !symbol.is_parameter;
    if (is_variable && (symbol.is_shared || MayBeChanged(symbol.type))) NoteVarying(symbol);
  }
}

bool ChanceTracker::MayBeChanged(TypeId type) {
  if (types_.changes(type) == TypeTable::Changes::kAnybody) return true;
  if (types_.kind(type) != TypeKind::kRecord) {
    return std::ranges::any_of(types_.parts(type), [&](TypeId part) { return MayBeChanged(part); });
  }
  const Definition& record = types_.record(type);
  if (!changed_records_.emplace(&record, false).second) return changed_records_[&record];
  const bool is_changed = std::ranges::any_of(
      record.fields, [&](const Field& field) { return MayBeChanged(field.name->symbol->type); });
  return changed_records_[&record] = is_changed;
}

const Expr* ChanceTracker::FindVarying(const Expr& expr) const {
  if (expr.kind == ExprKind::kForClause) return FindVarying(*expr.operands[0]);
  for (const Expr* operand : expr.operands) {
    if (const Expr* varying = FindVarying(*operand)) return varying;
  }
  const bool varies = (expr.effects & (kDraws | kReadsState)) != 0 ||
                      (expr.symbol != nullptr && varies_[expr.symbol->index]);
  return has_drawn_ && varies ? &expr : nullptr;
}

void ChanceTracker::NoteVarying(const Symbol& global) {
  if (!has_drawn_) return;
  std::vector<const Symbol*> pending = {&global};
  while (!pending.empty()) {
    const int index = pending.back()->index;
    pending.pop_back();
    if (varies_[index]) continue;
    varies_[index] = true;
    pending.insert(pending.end(), users_[index].begin(), users_[index].end());
  }
}

}  // namespace manyrun::language
