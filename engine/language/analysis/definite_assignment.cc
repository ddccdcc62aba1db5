#include "engine/language/analysis/definite_assignment.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>
#include <vector>

namespace manyrun::language {
namespace {

constexpr int kNever = std::numeric_limits<int>::max();

// Keeps the time linear. To forget a variable costs only a check at run time.
constexpr size_t kMostRemembered = 1000;

class AssignmentFlow {
 public:
  AssignmentFlow(const SyntaxTree& tree, Reporter& reporter)
      : reporter_(reporter),
        variables_(tree.symbols.size()),
        first_call_(tree.functions.size(), kNever) {}

  void FollowTopLevel(const Definition& top_level) {
    function_ = &top_level;
    for (int index = 0; index < std::ssize(top_level.body); ++index) {
      const Stmt& stmt = *top_level.body[index];
      VisitAllExprs(stmt, [&](const Expr& expr) { NoteCall(expr, index); });
      const size_t before = trail_.size();
      if (is_reachable_) Follow(stmt);
      for (size_t i = before; i < trail_.size(); ++i) variables_[trail_[i]].set_by = index;
    }
  }

  // After its callers. Processes and outputs start when the top level has ended.
  void FollowFunction(const Definition& function) {
    function_ = &function;
    for (const Expr* call : function.calls) NoteCall(*call, first_call_[function.index]);
    Rewind(0);
    for (const Field& parameter : function.fields) Assign(*parameter.name);
    Follow(function.body);
  }

 private:
  struct Variable {
    bool is_assigned = false;  // On every path to here.
    bool is_seen = false;      // Assigned earlier in the text.
    int set_by = kNever;       // The top-level statement after which it is sure to be assigned.
  };

  // A place where paths meet. They parted when the trail had length `base`.
  struct Join {
    size_t base = 0;
    bool is_reached = false;
    std::vector<int> assigned;
  };

  void NoteCall(const Expr& call, int statement) {
    const Definition* callee = CalledFunction(call);
    if (callee != nullptr)
      first_call_[callee->index] = std::min(first_call_[callee->index], statement);
  }

  void Set(int variable) {
    variables_[variable].is_seen = true;
    if (!std::exchange(variables_[variable].is_assigned, true)) trail_.push_back(variable);
  }

  void Rewind(size_t base) {
    for (; trail_.size() > base; trail_.pop_back()) variables_[trail_.back()].is_assigned = false;
    is_reachable_ = true;
  }

  void Arrive(Join& join) {
    if (!std::exchange(is_reachable_, false)) return;
    if (std::exchange(join.is_reached, true)) {
      std::erase_if(join.assigned, [&](int variable) { return !variables_[variable].is_assigned; });
    } else {
      join.assigned.assign(trail_.begin() + join.base,
                           trail_.begin() + std::min(trail_.size(), join.base + kMostRemembered));
    }
  }

  void EndPath(Join& join) {
    Arrive(join);
    Rewind(join.base);
  }

  void GoOnFrom(const Join& join) {
    is_reachable_ &= join.is_reached;
    for (const int variable : join.assigned) Set(variable);
  }

  void Follow(const Block& block) {
    for (const Stmt* stmt : block) {
      if (is_reachable_) Follow(*stmt);
    }
  }

  void Follow(const Stmt& stmt) {
    if (stmt.kind == StmtKind::kIf || stmt.kind == StmtKind::kTry) return FollowBranches(stmt);
    if (IsLoop(stmt)) return FollowLoop(stmt);
    if (stmt.kind == StmtKind::kUpdate) Read(*stmt.targets[0]);
    if (stmt.value != nullptr) {
      Read(*stmt.value);
      for (Expr* target : stmt.targets) Assign(*target);
    }
    if (stmt.message != nullptr) Read(*stmt.message);
    if (stmt.kind == StmtKind::kBreak) Arrive(*loop_exit_);
    if (stmt.kind == StmtKind::kWith) return Follow(stmt.body);
    is_reachable_ = CanGoPast(stmt);
  }

  // Handlers and `finally` may be entered from anywhere in a `try`.
  void FollowBranches(const Stmt& stmt) {
    Join end{trail_.size()};
    const auto follow_body = [&] {
      Follow(stmt.body);
      Follow(stmt.otherwise);
      EndPath(end);
    };
    if (stmt.kind == StmtKind::kTry) follow_body();
    for (const Branch& branch : stmt.branches) {
      if (stmt.kind == StmtKind::kIf) Read(*branch.test);
      Follow(branch.body);
      EndPath(end);
    }
    if (stmt.kind == StmtKind::kIf) follow_body();
    Follow(stmt.finally);
    GoOnFrom(end);
  }

  void FollowLoop(const Stmt& stmt) {
    Join exit{trail_.size()};
    Join* const outer = std::exchange(loop_exit_, &exit);
    Read(*stmt.value);
    for (Expr* target : stmt.targets) Assign(*target);
    Follow(stmt.body);
    loop_exit_ = outer;
    Rewind(exit.base);
    is_reachable_ = !IsWhileTrue(stmt);
    Follow(stmt.otherwise);
    EndPath(exit);
    GoOnFrom(exit);
  }

  void Assign(Expr& target) {
    if (target.kind == ExprKind::kName) return Set(target.symbol->index);
    if (!IsDisplay(target)) return Read(target);
    for (Expr* part : target.operands) Assign(*part);
  }

  void Read(Expr& expr) {
    const size_t before = trail_.size();
    if (expr.symbol != nullptr) ReadName(expr);
    for (Expr* operand : expr.operands) {
      const bool binds = (expr.kind == ExprKind::kForClause && operand == expr.operands.back()) ||
                         (expr.kind == ExprKind::kLambda && operand != expr.operands.back());
      binds ? Assign(*operand) : Read(*operand);
    }
    if (expr.definition != nullptr) ReadDefaults(expr);
    if (expr.kind != ExprKind::kForClause) Rewind(before);
  }

  void ReadDefaults(const Expr& call) {
    for (int slot = 0; slot < std::ssize(call.definition->fields); ++slot) {
      Expr* default_value = call.definition->fields[slot].default_value;
      if (default_value == nullptr || default_value->symbol == nullptr ||
          IsSure(*default_value->symbol) || DefinitionArgument(call, slot) != nullptr)
        continue;
      default_value->may_be_unassigned = true;
      if (function_->index != 0) continue;
      reporter_.Error(call.span,
                      Text("the defaults of ", Quote(call.definition->name),
                           " are not worked out until line ", call.definition->span.line),
                      "move its definition above this line");
    }
  }

  bool IsSure(const Symbol& symbol) const {
    const Variable& variable = variables_[symbol.index];
    return symbol.kind == SymbolKind::kDefinition || symbol.kind == SymbolKind::kException ||
           variable.is_assigned ||
           (function_->index != 0 && variable.set_by < first_call_[function_->index]);
  }

  void ReadName(Expr& name) {
    Symbol& symbol = *name.symbol;
    if (IsSure(symbol)) return;
    name.may_be_unassigned = symbol.may_be_unassigned = true;
    const bool others_assign =
        symbol.kind == SymbolKind::kGlobal && (symbol.is_shared || function_->index != 0);
    const bool may_be_assigned =
        others_assign || loop_exit_ != nullptr || variables_[symbol.index].is_seen;
    if (may_be_assigned && symbol.assignments > 0 && symbol.kind != SymbolKind::kInner) return;
    reporter_.Error(name.span, Text(Quote(name.name), " is used before it is assigned"),
                    "give it a value above this line");
  }

  Reporter& reporter_;
  std::vector<Variable> variables_;  // By symbol.
  std::vector<int> trail_;           // Those that are assigned, in order.
  std::vector<int> first_call_;      // By function: the first top-level statement that may call it.
  const Definition* function_ = nullptr;
  Join* loop_exit_ = nullptr;
  bool is_reachable_ = true;
};

}  // namespace

void CheckAssignment(const SyntaxTree& tree, std::span<Definition* const> functions,
                     Reporter& reporter) {
  AssignmentFlow flow(tree, reporter);
  flow.FollowTopLevel(tree.functions[0]);
  for (const Definition* function : std::views::reverse(functions)) {
    if (function->index != 0) flow.FollowFunction(*function);
  }
}

}  // namespace manyrun::language
