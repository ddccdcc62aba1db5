#include "engine/language/types/process_results.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

// Whether any `.join` is neither a statement of its own nor, by its arguments, that of a string.
bool UsesResultOfJoin(const SyntaxTree& tree) {
  const auto is_join = [](const Expr& expr) {
    return expr.kind == ExprKind::kAttribute && expr.name == "join";
  };
  const auto calls_join = [&](const Expr& expr) {
    return expr.kind == ExprKind::kCall && is_join(*expr.operands[0]);
  };
  absl::flat_hash_set<const Expr*> others;
  for (const Stmt& stmt : tree.statements) {
    if (stmt.kind == StmtKind::kExpression && stmt.value != nullptr && calls_join(*stmt.value))
      others.insert(stmt.value->operands[0]);
  }
  for (const Expr& expr : tree.expressions) {
    if (calls_join(expr) && expr.operands.size() > 1 && expr.operands[1]->keyword == nullptr)
      others.insert(expr.operands[0]);
  }
  return std::ranges::any_of(
      tree.expressions, [&](const Expr& expr) { return is_join(expr) && !others.contains(&expr); });
}

}  // namespace

ProcessResults::ProcessResults(const SyntaxTree& tree, TypeTable& types, TypeSolver& solver)
    : types_(types), solver_(solver), are_read_(UsesResultOfJoin(tree)) {}

void ProcessResults::AddStart(const Expr& call, const Target& target) {
  if (!are_read_) return;
  if (!target.is_forwarder) {
    started_.push_back(target.function);
    if (any_result_) AddToAnyResult(*target.function);
  }
  if (call.is_discarded || !CallsBuiltin(call, "spawn")) return;
  solver_.Flow(target.is_forwarder ? target.function->type : types_.ProcessOf(target.function),
               call.type, {call.span});
}

TypeId ProcessResults::AnyProcess() {
  return are_read_ ? types_.ProcessOf(nullptr) : SoleType(TypeKind::kProcess);
}

TypeId ProcessResults::OfHandle(const Expr& call) {
  if (!are_read_ || call.builtin->opcode == Opcode::kMe) return AnyProcess();
  // Its functions come from the targets of a `spawn`, or the items of a `join_any`.
  solver_.Flow(SoleType(TypeKind::kProcess), call.type, {call.span});
  return call.type;
}

TypeId ProcessResults::OfJoin(const Expr& call) {
  if (!are_read_ || call.is_discarded) return kNoneType;
  solver_.ForEachClass(call.receiver->type, [this, &call](const Class& process) {
    solver_.Flow(process.function != nullptr ? process.function->type : AnyResult(), call.type,
                 {call.span, "the result of this `join`",
                  "all the processes that it may join must return one type"});
  });
  return call.type;
}

TypeId ProcessResults::AnyResult() {
  if (!any_result_) {
    any_result_ = types_.Unknown();
    for (const Definition* function : started_) AddToAnyResult(*function);
  }
  return *any_result_;
}

void ProcessResults::AddToAnyResult(const Definition& function) {
  solver_.Flow(function.type, *any_result_,
               {function.span, Text("the result of ", Quote(function.name)),
                "a handle from `me()`, `.waiting` or `.holders` may be that of any process, so to "
                "use the result of its `join`, they must all return one type"});
}

}  // namespace manyrun::language
