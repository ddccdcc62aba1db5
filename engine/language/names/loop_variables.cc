#include "engine/language/names/loop_variables.h"

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace manyrun::language {
namespace {

class LoopVariables {
 public:
  void Visit(const Block& block) {
    for (const Stmt* stmt : block)
      stmt->kind == StmtKind::kFor ? VisitLoop(*stmt) : VisitOther(*stmt);
  }

  void Separate(SyntaxTree& tree, Definition& function) {
    for (Symbol* symbol : bound_) {
      const Uses& uses = uses_[symbol];
      const bool is_shared = symbol->is_captured || symbol->is_shared || symbol->is_argument ||
                             (symbol->kind == SymbolKind::kGlobal && symbol->is_read_by_function);
      if (uses.has_other || is_shared) continue;
      for (const std::vector<Expr*>& names : std::span(uses.by_loop).subspan(1)) {
        Symbol* const own = tree.AddSymbol(*symbol);
        if (own->kind == SymbolKind::kLocal) function.locals.push_back(own);
        for (Expr* name : names) name->symbol = own;
      }
    }
  }

 private:
  struct Uses {
    std::vector<std::vector<Expr*>> by_loop;
    bool is_in_loop = false;
    bool has_other = false;
  };

  void Note(Expr& expr) {
    VisitAll(expr, [&](Expr& name) {
      if (name.symbol == nullptr) return;
      Uses& uses = uses_[name.symbol];
      uses.is_in_loop ? uses.by_loop.back().push_back(&name)
                      : static_cast<void>(uses.has_other = true);
    });
  }

  void VisitOther(const Stmt& stmt) {
    ForEachExpr(stmt, [&](Expr& expr) { Note(expr); });
    ForEachBlock(stmt, [&](const Block& block) { Visit(block); });
  }

  void VisitLoop(const Stmt& loop) {
    Note(*loop.value);
    std::vector<const Symbol*> opened;
    ForEachBoundName(*loop.targets[0], [&](const Expr& name) {
      Uses& uses = uses_[name.symbol];
      if (uses.is_in_loop) return;
      if (uses.by_loop.empty()) bound_.push_back(name.symbol);
      uses.by_loop.emplace_back();
      uses.is_in_loop = true;
      opened.push_back(name.symbol);
    });
    Note(*loop.targets[0]);
    Visit(loop.body);
    for (const Symbol* symbol : opened) uses_[symbol].is_in_loop = false;
    Visit(loop.otherwise);
  }

  absl::flat_hash_map<const Symbol*, Uses> uses_;
  std::vector<Symbol*> bound_;  // By some loop, in the order of the text.
};

}  // namespace

void SeparateLoopVariables(SyntaxTree& tree, Definition& function) {
  LoopVariables variables;
  variables.Visit(function.body);
  variables.Separate(tree, function);
}

}  // namespace manyrun::language
