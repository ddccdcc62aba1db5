#include "engine/language/record_arguments.h"

#include <cstddef>
#include <span>
#include <utility>

namespace manyrun::language {
namespace {

constexpr size_t kMostLocals = 100;  // Each takes room in every process of the function.

// Whether it has the same value before a call as after.
bool IsSettled(const Expr& expr) {
  if (expr.symbol != nullptr) return !expr.symbol->is_shared && !expr.may_be_unassigned;
  return expr.kind == ExprKind::kNumber;
}

// In a statement that calls or spawns a function: the first argument that has to be worked out, if
// that is a record from another function.
Expr** FindRecordArgument(const Stmt& stmt, const TypeTable& types) {
  if (stmt.kind != StmtKind::kExpression || stmt.value->definition == nullptr) return nullptr;
  for (Expr*& argument : std::span(stmt.value->operands).subspan(1)) {
    if (IsSettled(*argument)) continue;
    const bool is_record = types.kind(argument->type) == TypeKind::kRecord;
    return is_record && CalledFunction(*argument) != nullptr ? &argument : nullptr;
  }
  return nullptr;
}

Stmt* MoveToVariable(Expr*& argument, SyntaxTree& tree, Definition& function) {
  const int index = std::ssize(tree.symbols);
  Symbol& variable =
      tree.symbols.emplace_back(Symbol{.index = index, .assignments = 1, .type = argument->type});
  function.locals.push_back(&variable);
  Stmt* const assignment = tree.NewStmt(StmtKind::kAssign, argument->span);
  assignment->effects = argument->effects;
  assignment->targets = {tree.NewName(variable, argument->span)};
  assignment->value = std::exchange(argument, tree.NewName(variable, argument->span));
  argument->slot = std::exchange(assignment->value->slot, -1);
  return assignment;
}

}  // namespace

void NameRecordArguments(SyntaxTree& tree, const TypeTable& types) {
  for (Definition& function : tree.functions) {
    const auto rewrite = [&](Block& block) {
      for (Stmt* stmt : std::exchange(block, {})) {
        Expr** const argument = FindRecordArgument(*stmt, types);
        if (argument != nullptr && function.locals.size() < kMostLocals) {
          block.push_back(MoveToVariable(*argument, tree, function));
        }
        block.push_back(stmt);
      }
    };
    rewrite(function.body);
    VisitAll(function.body, [&](Stmt& stmt) {
      for (Block* block : {&stmt.body, &stmt.otherwise, &stmt.finally}) rewrite(*block);
      for (Branch& branch : stmt.branches) rewrite(branch.body);
    });
  }
}

}  // namespace manyrun::language
