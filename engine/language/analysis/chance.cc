#include "engine/language/analysis/chance.h"

#include <algorithm>

namespace manyrun::language {

ChanceTracker::ChanceTracker(const SyntaxTree& tree, const TypeTable& types)
    : tree_(tree),
      types_(types),
      varies_(tree.symbols.size() + tree.functions.size() + 1),
      users_(varies_.size()) {
  const auto special_methods = static_cast<int>(varies_.size() - 1);
  for (const Definition* function : std::span(tree.functions).subspan(1)) {
    const int user = VertexOf(*function);
    const auto note = [&](const Symbol* symbol) {
      if (symbol != nullptr && symbol->kind == SymbolKind::kGlobal)
        users_[symbol->index].push_back(user);
    };
    for (const Definition* callee : function->callees) users_[VertexOf(*callee)].push_back(user);
    // Any function may reach a special method, by a comparison or a format.
    users_[special_methods].push_back(user);
    if (function->is_special) users_[user].push_back(special_methods);
    for (const Stmt* stmt : function->body) {
      VisitAllExprs(*stmt, [&](const Expr& expr) {
        note(expr.symbol);
        for (const Target& target : expr.targets) {
          for (const Expr* argument : target.arguments)
            note(argument != nullptr ? argument->symbol : nullptr);
        }
        if (expr.kind != ExprKind::kAttribute) return;
        for (const Class* type : types.classes(expr.operands[0]->type)) {
          if (const ClassMember* const member = type->Find(expr.name)) note(member->variable);
        }
      });
    }
  }
}

void ChanceTracker::Enter(const Stmt& stmt) {
  if ((stmt.effects & kChance) != 0) StartDrawing();
}

bool ChanceTracker::IsFixed(const Definition& function) const {
  return (function.effects & (kDraws | kReads) & ~kComparesObjects) == 0 &&
         !varies_[VertexOf(function)];
}

int ChanceTracker::VertexOf(const Definition& function) const {
  return static_cast<int>(tree_.symbols.size()) + function.index;
}

void ChanceTracker::StartDrawing() {
  if (has_drawn_) return;
  has_drawn_ = true;
  for (const Symbol& symbol : tree_.symbols) {
    const bool is_variable = symbol.kind == SymbolKind::kGlobal && !symbol.is_parameter;
    if (is_variable && (symbol.is_shared || MayBeChanged(symbol.type))) NoteVarying(symbol);
  }
  for (const Definition* function : tree_.functions) {
    if (function->is_special && (function->effects & kReads & ~kComparesObjects) != 0)
      Spread(VertexOf(*function));
  }
}

// A plain object is taken to be changed, since its `__init__` may do that at any time.
bool ChanceTracker::MayBeChanged(TypeId type) {
  std::vector<TypeId> reached;
  const auto reach = [&](TypeId part) {
    if (unchanged_.insert(part).second) reached.push_back(part);
  };
  reach(type);
  bool is_changed = false;
  for (size_t i = 0; i < reached.size() && !is_changed; ++i) {
    const TypeId each = reached[i];
    is_changed = types_.changes(each) == TypeTable::Changes::kAnybody;
    std::ranges::for_each(types_.parts(each), reach);
    if (types_.kind(each) == TypeKind::kTuple) reach(types_.rest(each));
    for (const Class* held : types_.classes(each)) {
      is_changed |=
          held->is_changed || held->kind == Class::kPlain || held->kind == Class::kClosure;
      for (const Attribute& attribute : held->attributes) reach(attribute.type);
      std::ranges::for_each(held->field_types, reach);
    }
  }
  for (const TypeId each : is_changed ? reached : std::vector<TypeId>()) unchanged_.erase(each);
  return is_changed;
}

const Expr* ChanceTracker::FindVarying(const Expr& expr) const {
  if (!has_drawn_) return nullptr;
  if (expr.kind == ExprKind::kForClause) return FindVarying(*expr.operands[0]);
  const Expr* varying = nullptr;
  ForEachChild(expr, [&](const Expr& child) {
    if (varying == nullptr) varying = FindVarying(child);
  });
  bool varies = (expr.effects & (kDraws | kReadsState)) != 0 ||
                (expr.symbol != nullptr && varies_[expr.symbol->index]);
  ForEachCallee(expr, [&](const Definition& callee) { varies |= varies_[VertexOf(callee)]; });
  for (const Target& target : expr.targets) {
    for (const Expr* argument : target.arguments) {
      varies |=
          argument != nullptr && argument->symbol != nullptr && varies_[argument->symbol->index];
    }
  }
  return varying == nullptr && varies ? &expr : varying;
}

void ChanceTracker::NoteVarying(const Symbol& global) {
  if (has_drawn_) Spread(global.index);
}

void ChanceTracker::Spread(int vertex) {
  std::vector<int> pending = {vertex};
  while (!pending.empty()) {
    const int index = pending.back();
    pending.pop_back();
    if (varies_[index]) continue;
    varies_[index] = true;
    pending.insert(pending.end(), users_[index].begin(), users_[index].end());
  }
}

}  // namespace manyrun::language
