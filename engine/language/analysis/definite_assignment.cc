// One walk over the syntax tree keeps the set of variables that are assigned on every path to the
// current statement. Copying that set at each branch would take quadratic time, so assignments go
// into an undo log: a branch is walked and then undone, and a join keeps the variables that all of
// its branches logged.

#include "engine/language/analysis/definite_assignment.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>
#include <vector>

#include "engine/language/analysis/call_graph.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

constexpr int kNever = std::numeric_limits<int>::max();

// A join carries at most this many variables, which keeps the analysis linear. One that is dropped
// costs only a check at run time.
constexpr size_t kMaxVariablesPerJoin = 1000;

class AssignmentFlow {
 public:
  AssignmentFlow(const SyntaxTree& tree, Reporter& reporter)
      : reporter_(reporter),
        variables_(tree.symbols.size()),
        first_call_(tree.functions.size(), kNever) {}

  void VisitTopLevel(const Definition& top_level) {
    function_ = &top_level;
    for (int index = 0; index < std::ssize(top_level.body); ++index) {
      const Stmt& stmt = *top_level.body[index];
      VisitAllExprs(stmt, [&](const Expr& expr) {
        ForEachCallee(expr, [&](const Definition& callee) { NoteCallee(callee, index); });
      });
      const size_t before = undo_log_.size();
      if (is_reachable_) Visit(stmt);
      for (size_t i = before; i < undo_log_.size(); ++i) variables_[undo_log_[i]].set_by = index;
    }
  }

  // Learns how early in the top level these may run. Their callers must have been through this.
  // Processes and outputs run only when the top level has ended.
  void NoteComponent(std::span<Definition* const> component) {
    int first = kNever;
    for (const Definition* function : component)
      first = std::min(first, function->is_special ? 0 : first_call_[function->index]);
    for (const Definition* function : component) {
      first_call_[function->index] = first;
      for (const Definition* callee : function->callees) NoteCallee(*callee, first);
    }
  }

  void VisitFunction(const Definition& function) {
    function_ = &function;
    UndoTo(0);
    for (const Field& parameter : function.fields) Assign(*parameter.name);
    Visit(function.body);
  }

 private:
  struct Variable {
    bool is_assigned = false;  // On every path to here.
    bool is_seen = false;      // Assigned earlier in the text.
    int set_by = kNever;       // The top-level statement after which it is sure to be assigned.
  };

  // A place where paths meet. They parted when the undo log had length `base`.
  struct Join {
    size_t base = 0;
    bool is_reached = false;
    std::vector<int> assigned;
  };

  void NoteCallee(const Definition& callee, int statement) {
    first_call_[callee.index] = std::min(first_call_[callee.index], statement);
  }

  void Set(int variable) {
    variables_[variable].is_seen = true;
    if (!std::exchange(variables_[variable].is_assigned, true)) undo_log_.push_back(variable);
  }

  void UndoTo(size_t base) {
    for (; undo_log_.size() > base; undo_log_.pop_back())
      variables_[undo_log_.back()].is_assigned = false;
    is_reachable_ = true;
  }

  void MergeInto(Join& join) {
    if (!std::exchange(is_reachable_, false)) return;
    if (std::exchange(join.is_reached, true)) {
      std::erase_if(join.assigned, [&](int variable) { return !variables_[variable].is_assigned; });
    } else {
      join.assigned.assign(
          undo_log_.begin() + join.base,
          undo_log_.begin() + std::min(undo_log_.size(), join.base + kMaxVariablesPerJoin));
    }
  }

  void EndPath(Join& join) {
    MergeInto(join);
    UndoTo(join.base);
  }

  void ContinueAfter(const Join& join) {
    is_reachable_ &= join.is_reached;
    for (const int variable : join.assigned) Set(variable);
  }

  void Visit(const Block& block) {
    for (const Stmt* stmt : block) {
      if (is_reachable_) Visit(*stmt);
    }
  }

  void Visit(const Stmt& stmt) {
    if (stmt.kind == StmtKind::kIf || stmt.kind == StmtKind::kTry) return VisitBranches(stmt);
    if (IsLoop(stmt)) return VisitLoop(stmt);
    if (stmt.update.helper != nullptr) Read(*stmt.update.helper);
    if (stmt.kind == StmtKind::kUpdate) Read(*stmt.targets[0]);
    if (stmt.value != nullptr) {
      Read(*stmt.value);
      for (Expr* target : stmt.targets) Assign(*target);
    }
    if (stmt.message != nullptr) Read(*stmt.message);
    if (stmt.kind == StmtKind::kBreak) MergeInto(*loop_exit_);
    if (stmt.kind == StmtKind::kWith) return Visit(stmt.body);
    is_reachable_ = CanGoPast(stmt);
  }

  // Handlers and `finally` may be entered from anywhere in a `try`.
  void VisitBranches(const Stmt& stmt) {
    Join end{undo_log_.size()};
    const auto visit_body = [&] {
      Visit(stmt.body);
      Visit(stmt.otherwise);
      EndPath(end);
    };
    if (stmt.kind == StmtKind::kTry) visit_body();
    for (const Branch& branch : stmt.branches) {
      if (stmt.kind == StmtKind::kIf) Read(*branch.test);
      Visit(branch.body);
      EndPath(end);
    }
    if (stmt.kind == StmtKind::kIf) visit_body();
    Visit(stmt.finally);
    ContinueAfter(end);
  }

  void VisitLoop(const Stmt& stmt) {
    Join exit{undo_log_.size()};
    Join* const outer = std::exchange(loop_exit_, &exit);
    Read(*stmt.value);
    for (Expr* target : stmt.targets) Assign(*target);
    Visit(stmt.body);
    loop_exit_ = outer;
    UndoTo(exit.base);
    is_reachable_ = !IsWhileTrue(stmt);
    Visit(stmt.otherwise);
    EndPath(exit);
    ContinueAfter(exit);
  }

  void Assign(Expr& target) {
    if (target.kind == ExprKind::kName) return Set(target.symbol->index);
    if (!IsDisplay(target) && !IsStarred(&target)) return Read(target);
    for (Expr* part : target.operands) Assign(*part);
  }

  void Read(Expr& expr) {
    const size_t before = undo_log_.size();
    if (expr.symbol != nullptr) ReadName(expr);
    ForEachChild(expr, [&](Expr& child) {
      const bool binds = (expr.kind == ExprKind::kForClause && &child == expr.operands.back()) ||
                         (expr.kind == ExprKind::kLambda && &child != expr.operands.back() &&
                          &child != expr.helper);
      // A closure takes the box of a variable, which need have no value yet.
      const bool is_box =
          expr.kind == ExprKind::kClosure && expr.named_class != nullptr &&
          child.symbol != nullptr && child.symbol->kind == SymbolKind::kLocal &&
          std::ranges::count(std::span(expr.operands).first(expr.named_class->captured.size()),
                             &child) > 0;
      if (!is_box) binds ? Assign(child) : Read(child);
    });
    for (const Target& target : expr.targets) ReadDefaults(expr, target);
    if (expr.kind != ExprKind::kForClause) UndoTo(before);
  }

  void ReadDefaults(const Expr& call, const Target& target) {
    for (Expr* argument : target.arguments) {
      if (argument == nullptr || !IsGlobal(*argument) || !argument->name.ends_with("=)") ||
          IsDefinitelyAssigned(*argument->symbol))
        continue;
      argument->may_be_unassigned = true;
      if (function_->index != 0) continue;
      reporter_.Error(
          call.span,
          Text("the defaults of ", Quote(argument->name.substr(0, argument->name.find('('))),
               " are not worked out until line ", argument->span.line),
          "move its definition above this line");
    }
  }

  bool IsDefinitelyAssigned(const Symbol& symbol) const {
    const Variable& variable = variables_[symbol.index];
    return !symbol.is_variable() || symbol.kind == SymbolKind::kException || symbol.is_argument ||
           (symbol.is_hidden && symbol.kind == SymbolKind::kInner) || variable.is_assigned ||
           (function_->index != 0 && symbol.kind == SymbolKind::kGlobal &&
            variable.set_by < first_call_[function_->index]);
  }

  void ReadName(Expr& name) {
    Symbol& symbol = *name.symbol;
    if (IsDefinitelyAssigned(symbol)) return;
    name.may_be_unassigned = symbol.may_be_unassigned = true;
    if (symbol.owner != nullptr && symbol.owner != function_) return;
    const bool others_assign = symbol.is_captured || (symbol.kind == SymbolKind::kGlobal &&
                                                      (symbol.is_shared || function_->index != 0));
    const bool may_be_assigned =
        others_assign || loop_exit_ != nullptr || variables_[symbol.index].is_seen;
    if (may_be_assigned && symbol.assignments > 0 && symbol.kind != SymbolKind::kInner) return;
    reporter_.Error(name.span, Text(Quote(name.name), " is used before it is assigned"),
                    IsBuiltinFunction(name.name) ? "it hides the built-in of that name: rename it"
                                                 : "give it a value above this line");
  }

  Reporter& reporter_;
  std::vector<Variable> variables_;  // By symbol.
  std::vector<int> undo_log_;        // The variables that are assigned, in order.
  std::vector<int> first_call_;      // By function: the first top-level statement that may call it.
  const Definition* function_ = nullptr;
  Join* loop_exit_ = nullptr;
  bool is_reachable_ = true;
};

}  // namespace

void CheckAssignment(const SyntaxTree& tree, std::span<Definition* const> functions,
                     Reporter& reporter) {
  AssignmentFlow flow(tree, reporter);
  flow.VisitTopLevel(*tree.functions[0]);
  const std::vector<Definition*> callers_first(functions.rbegin(), functions.rend());
  ForEachComponent(callers_first, [&](std::span<Definition* const> component) {
    if (component[0]->index == 0) return;
    flow.NoteComponent(component);
    for (const Definition* function : component) flow.VisitFunction(*function);
  });
}

}  // namespace manyrun::language
