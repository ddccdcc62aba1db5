#include "engine/language/analysis/endless_loops.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "engine/language/analysis/effect_inference.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

bool HasNoWayOut(const Stmt& stmt) {
  return IsWhileTrue(stmt) && !stmt.has_break && (stmt.effects & kReturns) == 0;
}

bool CallsOnlyEndless(const Expr& call) {
  return !call.targets.empty() && !IsProcessStart(call) &&
         std::ranges::all_of(call.targets, [](const Target& target) {
           return target.function != nullptr && target.function->is_endless;
         });
}

bool IsEndless(const Block& block) {
  for (const Stmt* stmt : block) {
    if ((stmt->effects & kReturns) != 0) return false;
    const bool calls_endless =
        stmt->kind == StmtKind::kExpression && CallsOnlyEndless(*stmt->value);
    const bool is_wrapper =
        stmt->kind == StmtKind::kWith || (stmt->kind == StmtKind::kTry && stmt->branches.empty());
    if (HasNoWayOut(*stmt) || calls_endless || (is_wrapper && IsEndless(stmt->body))) return true;
  }
  return false;
}

bool IsFiniteDelay(const Stmt& stmt) {
  if (stmt.kind != StmtKind::kExpression || !CallsBuiltin(*stmt.value, "delay")) return false;
  const Expr& time = *stmt.value->operands[1];
  if (time.kind == ExprKind::kNumber) return time.number > 0 && std::isfinite(time.number);
  // Every draw is finite, except that `choice` may pick inf from its list.
  return time.builtin != nullptr && time.builtin->form == Form::kDraw &&
         time.builtin->opcode != Opcode::kChoice && time.builtin->opcode != Opcode::kEmpirical &&
         (time.effects & kBlocks) == 0;
}

// Whether `stmt` cannot end its process, and blocks only in finite delays.
bool KeepsGoing(Stmt& stmt) {
  bool keeps_going = (stmt.effects & kReturns) == 0;
  VisitAll(Block{&stmt}, [&](const Stmt& inner) {
    keeps_going &= inner.message == nullptr && inner.kind != StmtKind::kAssert;
    if (IsFiniteDelay(inner)) return;
    ForEachExpr(inner, [&](const Expr& expr) { keeps_going &= (expr.effects & kBlocks) == 0; });
  });
  return keeps_going;
}

const Stmt* FindPerpetualLoop(const Definition& process) {
  for (Stmt* stmt : process.body) {
    if (!KeepsGoing(*stmt)) return nullptr;
    if (!HasNoWayOut(*stmt)) continue;
    return std::ranges::any_of(stmt->body, [](const Stmt* inner) { return IsFiniteDelay(*inner); })
               ? stmt
               : nullptr;
  }
  return nullptr;
}

}  // namespace

void MarkEndless(std::span<Definition* const> functions) {
  for (Definition* function : functions) function->is_endless = IsEndless(function->body);
}

SourceSpan FindPerpetualLoop(const SyntaxTree& tree, const Features& features) {
  if (features.stops || features.interrupts || features.evicts) return {};
  absl::flat_hash_set<const Definition*> tried;
  for (const Stmt* stmt : tree.functions[0]->body) {
    const bool is_simple = stmt->kind == StmtKind::kExpression || stmt->kind == StmtKind::kAssign;
    if (!is_simple || stmt->value == nullptr || !CallsBuiltin(*stmt->value, "spawn")) continue;
    const std::vector<Target>& targets = stmt->value->targets;
    if (targets.size() != 1 || targets[0].is_forwarder || !tried.insert(targets[0].function).second)
      continue;
    if (const Stmt* loop = FindPerpetualLoop(*targets[0].function)) return loop->span;
  }
  return {};
}

}  // namespace manyrun::language
