#include "engine/language/syntax/cloning.h"

#include <cstddef>

#include "absl/container/flat_hash_map.h"

namespace manyrun::language {
namespace {

class Cloner {
 public:
  Cloner(SyntaxTree& tree, SourceSpan caller) : tree_(tree), caller_(caller) {}

  Definition& Function(const Definition& pattern, std::span<Symbol* const> captured) {
    pattern_ = &pattern;
    copy_ = &tree_.definitions.emplace_back(pattern);
    Definition& copy = *copy_;
    for (size_t i = 0; i < captured.size(); ++i) symbols_[pattern.captures[i]] = captured[i];
    Place(copy.span);
    for (Symbol*& symbol : copy.locals) Copy(symbol);
    for (Symbol*& symbol : copy.captures) Copy(symbol);
    for (Field& field : copy.fields) Copy(field.name);
    Copy(copy.body);
    return copy;
  }

  void Copy(Expr*& expr) {
    if (expr == nullptr) return;
    expr = &tree_.expressions.emplace_back(*expr);
    Place(expr->span);
    Place(expr->name_span);
    Copy(expr->symbol);
    for (ChainOperator& step : expr->operators) Place(step.span);
    for (Expr*& operand : expr->operands) Copy(operand);
  }

 private:
  void Place(SourceSpan& span) const {
    if (span.file == kLibraryFile) span = caller_;
  }

  void Copy(Symbol*& symbol) {
    if (symbol == nullptr || symbol->owner == nullptr) return;
    Symbol*& copy = symbols_[symbol];
    if (copy == nullptr && symbol->owner == pattern_) {
      copy = tree_.AddSymbol(*symbol);
      copy->owner = copy_;
      Place(copy->span);
    }
    if (copy != nullptr) symbol = copy;
  }

  void Copy(Block& block) {
    for (Stmt*& stmt : block) {
      stmt = &tree_.statements.emplace_back(*stmt);
      Place(stmt->span);
      Place(stmt->update.span);
      for (Expr*& target : stmt->targets) Copy(target);
      Copy(stmt->value);
      Copy(stmt->message);
      Copy(stmt->body);
      for (Branch& branch : stmt->branches) {
        if (stmt->kind == StmtKind::kIf) Copy(branch.test);
        Copy(branch.alias);
        Copy(branch.body);
      }
      Copy(stmt->otherwise);
      Copy(stmt->finally);
    }
  }

  SyntaxTree& tree_;
  const SourceSpan caller_;
  const Definition* pattern_ = nullptr;
  Definition* copy_ = nullptr;
  absl::flat_hash_map<const Symbol*, Symbol*> symbols_;
};

}  // namespace

Definition& CloneFunction(SyntaxTree& tree, const Definition& pattern,
                          std::span<Symbol* const> captured, SourceSpan caller) {
  return Cloner(tree, caller).Function(pattern, captured);
}

Expr* CloneExpr(SyntaxTree& tree, const Expr& expr, SourceSpan caller) {
  auto* copy = const_cast<Expr*>(&expr);  // Copy only reads it, and then points at the copy.
  Cloner(tree, caller).Copy(copy);
  return copy;
}

}  // namespace manyrun::language
