#include "engine/language/analysis/declarations.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/language/analysis/chance.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

bool HasForm(const Expr& expr, Form form) {
  return expr.builtin != nullptr && expr.builtin->form == form;
}

// Whether `expr` makes objects, alone or in lists.
bool MakesObjects(const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kComprehension:
      return MakesObjects(*expr.operands.back());
    case ExprKind::kList:
    case ExprKind::kConditional:
    case ExprKind::kArithmetic:
      return std::ranges::any_of(expr.operands,
                                 [](const Expr* part) { return MakesObjects(*part); });
    default:
      return HasForm(expr, Form::kObject);
  }
}

bool MakesMetrics(const Expr& expr) {
  if (!HasForm(expr, Form::kObject)) {
    return std::ranges::any_of(expr.operands, [](const Expr* part) { return MakesMetrics(*part); });
  }
  const Expr* const report = BuiltinArgument(expr, "report");
  const TypeKind kind = expr.builtin->result;
  return kind != TypeKind::kSignal && kind != TypeKind::kSchedule &&
         (report == nullptr || report->number != 0);
}

// Whether `target` is a global that the model names, and not the hidden one that holds a default.
bool IsPlainName(const Expr& target) { return IsGlobal(target) && !target.symbol->is_hidden; }

class Declarations {
 public:
  Declarations(SyntaxTree& tree, const TypeTable& types, Reporter& reporter)
      : tree_(tree), reporter_(reporter), chance_(tree, types) {}

  void Run() {
    Visit(tree_.functions[0]->body, /*is_conditional=*/false);
    chance_.Leave();
    for (Definition* function : tree_.functions) {
      function->is_fixed = chance_.IsFixed(*function);
      for (const Expr* call : function->calls) CheckIsDeclaration(*call);
      VisitAll(function->body, [&](const Stmt& stmt) {
        // An object may be optional, as in `if has_lift: lift = Resource(1)` and `else: lift =
        // None`.
        const bool is_optional = stmt.kind == StmtKind::kAssign && function->index == 0 &&
                                 stmt.value != nullptr && stmt.value->kind == ExprKind::kNone &&
                                 IsGlobal(*stmt.targets[0]) && stmt.targets[0]->symbol->is_object &&
                                 stmt.targets.size() == 1;
        if (stmt.value == nullptr || is_optional) return;
        for (Expr* target : stmt.targets)
          ForEachBoundName(*target, [&](const Expr& name) { CheckNotRebound(name); });
      });
    }
  }

 private:
  // Visits the statements that may hold a declaration: those that run at most once, and either in
  // every replication or in none.
  void Visit(const Block& block, bool is_conditional) {
    for (Stmt* stmt : block) {
      chance_.Enter(*stmt);
      if (stmt->kind == StmtKind::kAssign && stmt->value != nullptr && stmt->targets.size() == 1) {
        VisitAssignment(*stmt->targets[0], *stmt->value, is_conditional);
      } else if (stmt->kind == StmtKind::kIf &&
                 std::ranges::none_of(stmt->branches, [&](const Branch& branch) {
                   return chance_.FindVarying(*branch.test);
                 })) {
        VisitBranches(*stmt);
      } else {
        VisitAll(Block{stmt}, [&](const Stmt& inner) {
          for (Expr* target : inner.targets) NoteVarying(*target);
        });
      }
    }
  }

  // Each branch starts from the names declared before the `if`, so two may declare the same one.
  void VisitBranches(const Stmt& choice) {
    const size_t before = undo_log_.size();
    std::vector<const Symbol*> in_any;
    ForEachBlock(choice, [&](const Block& block) {
      Visit(block, /*is_conditional=*/true);
      for (; undo_log_.size() > before; undo_log_.pop_back())
        declared_.erase(in_any.emplace_back(undo_log_.back()));
    });
    for (const Symbol* symbol : in_any) {
      if (declared_.insert(symbol).second) undo_log_.push_back(symbol);
    }
  }

  void VisitAssignment(Expr& target, const Expr& value, bool is_conditional) {
    if (IsDisplay(target) && value.kind == ExprKind::kTuple &&
        target.operands.size() == value.operands.size() &&
        std::ranges::none_of(value.operands, IsStarred)) {
      for (size_t i = 0; i < value.operands.size(); ++i)
        VisitAssignment(*target.operands[i], *value.operands[i], true);
    } else if (IsPlainName(target) && HasForm(value, Form::kParam) && !is_conditional &&
               value.span.file == 0 && target.name.find('.') == std::string::npos) {
      accepted_.insert(&value);
      Declare(target);
      const Expr* varying = chance_.FindVarying(value);
      if (varying != nullptr || (value.effects & ~(kChangesOwnData | kComparesObjects)) != 0) {
        reporter_.Error((varying != nullptr ? *varying : value).span,
                        "a parameter's default must be a constant",
                        "work it out from numbers and other parameters alone");
      }
    } else if (IsPlainName(target) && MakesObjects(value)) {
      target.symbol->is_object = true;
      Declare(target);
      CheckObjects(value, MakesMetrics(value));
    } else if (chance_.FindVarying(value) != nullptr) {
      NoteVarying(target);
      if (FindDrawn(value) != nullptr) drawn_.insert(target.symbol);
    }
  }

  void NoteVarying(Expr& target) {
    ForEachBoundName(target, [&](const Expr& name) {
      if (name.symbol != nullptr) chance_.NoteVarying(*name.symbol);
    });
  }

  void Declare(const Expr& name) {
    if (!declared_.insert(name.symbol).second) return;
    undo_log_.push_back(name.symbol);
    accepted_.insert(&name);
  }

  // A part of `expr` that draws, or that reads a global which was assigned from a draw.
  const Expr* FindDrawn(const Expr& expr) const {
    for (const Expr* operand : expr.operands) {
      if (const Expr* drawn = FindDrawn(*operand)) return drawn;
    }
    return (expr.effects & kChance) != 0 || (expr.symbol != nullptr && drawn_.contains(expr.symbol))
               ? &expr
               : nullptr;
  }

  // Refuses what is plainly wrong in how `value` makes objects. The VM finds the rest.
  void CheckObjects(const Expr& value, bool has_metrics) {
    if (!MakesObjects(value)) return RefuseVarying(has_metrics ? FindDrawn(value) : nullptr);
    if (value.kind == ExprKind::kCall) {
      if (const Expr* quantiles = BuiltinArgument(value, "quantiles"))
        RefuseVarying(chance_.FindVarying(*quantiles));
      return;
    }
    if (std::ranges::count(value.operators, Operator::kMultiply, &ChainOperator::op) > 0) {
      reporter_.Error(value.span, "this would repeat one object, not make several",
                      "write `[Resource(1) for i in range(n)]`");
    }
    for (const Expr* part : value.operands) CheckObjects(*part, has_metrics);
  }

  void RefuseVarying(const Expr* varying) {
    if (varying == nullptr) return;
    reporter_.Error(varying->span,
                    "which objects and metrics there are may depend on parameters and constants "
                    "only, but this may differ between replications",
                    "make as many objects as could be needed, or give them `report=False`; their "
                    "capacities may be random");
  }

  void CheckIsDeclaration(const Expr& call) {
    if (!HasForm(call, Form::kParam) || accepted_.contains(&call)) return;
    if (call.span.file != 0) {
      return reporter_.Error(call.span, "only the model itself can have parameters",
                             "declare it there, and pass its value to this module's functions");
    }
    reporter_.Error(call.span,
                    "a parameter can only be declared at top level, in an assignment of its own",
                    "write `name = param(default)`, without indentation");
  }

  void CheckNotRebound(const Expr& name) {
    if (name.symbol == nullptr || accepted_.contains(&name) || !declared_.contains(name.symbol))
      return;
    if (name.symbol->is_object) {
      reporter_.Error(name.span,
                      Text(Quote(name.name),
                           " names an object and its metrics, so it can be assigned only once"),
                      "use another name here");
    } else {
      reporter_.Error(name.span, Text("the parameter ", Quote(name.name), " cannot be changed"),
                      "copy it to a variable of another name");
    }
  }

  SyntaxTree& tree_;
  Reporter& reporter_;
  ChanceTracker chance_;
  absl::flat_hash_set<const Expr*> accepted_;  // The calls and names of valid declarations.
  absl::flat_hash_set<const Symbol*> declared_;
  absl::flat_hash_set<const Symbol*> drawn_;
  std::vector<const Symbol*>
      undo_log_;  // The declared symbols in order, so that a branch can be undone.
};

}  // namespace

void CheckDeclarations(SyntaxTree& tree, const TypeTable& types, Reporter& reporter) {
  Declarations(tree, types, reporter).Run();
}

}  // namespace manyrun::language
