#include "engine/language/syntax/syntax.h"

#include <algorithm>
#include <utility>

namespace manyrun::language {

std::string_view Spelling(Operator op) {
  constexpr std::string_view kSpellings[] = {"+",  "-",  "*",      "/",  "//",    "%",
                                             "**", "<",  "<=",     ">",  ">=",    "==",
                                             "!=", "is", "is not", "in", "not in"};
  return kSpellings[static_cast<int>(op)];
}

Expr* SyntaxTree::NewExpr(ExprKind kind, SourceSpan span, std::vector<Expr*> operands) {
  Expr& expr = expressions.emplace_back();
  expr.kind = kind;
  expr.span = span;
  expr.operands = std::move(operands);
  for (const Expr* operand : expr.operands) expr.depth = std::max(expr.depth, operand->depth + 1);
  return &expr;
}

Expr* SyntaxTree::NewName(std::string name, SourceSpan span) {
  Expr* expr = NewExpr(ExprKind::kName, span);
  expr->name = std::move(name);
  return expr;
}

Expr* SyntaxTree::NewName(Symbol& variable, SourceSpan span) {
  Expr* expr = NewName(variable.name, span);
  expr->symbol = &variable;
  expr->type = variable.type;
  return expr;
}

Stmt* SyntaxTree::NewStmt(StmtKind kind, SourceSpan span) {
  Stmt& stmt = statements.emplace_back();
  stmt.kind = kind;
  stmt.span = span;
  return &stmt;
}

bool IsChoiceOfStrings(const Expr& expr) {
  if (expr.kind != ExprKind::kConditional) return IsPlainString(expr);
  return IsChoiceOfStrings(*expr.operands[1]) && IsChoiceOfStrings(*expr.operands[2]);
}

bool CallsBuiltin(const Expr& expr, std::string_view name) {
  if (expr.kind != ExprKind::kCall) return false;
  const Expr& callee = *expr.operands[0];
  return callee.kind == ExprKind::kName && callee.symbol == nullptr && callee.name == name;
}

Definition* CalledFunction(const Expr& call) {
  const bool is_direct = call.definition != nullptr && call.operands[0]->symbol != nullptr;
  return is_direct && !call.definition->is_record ? call.definition : nullptr;
}

std::span<Expr* const> PositionalArguments(const Expr& call) {
  const auto has_keyword = [](const Expr* argument) { return argument->keyword != nullptr; };
  return {call.operands.begin() + 1, std::ranges::find_if(call.operands, has_keyword)};
}

Expr* FindArgument(const Expr& call, int slot, bool is_for_builtin) {
  const auto found = std::ranges::find_if(call.operands, [&](const Expr* argument) {
    return argument->slot == slot && argument->is_for_builtin == is_for_builtin;
  });
  return found == call.operands.end() ? nullptr : *found;
}

Expr* DefinitionArgument(const Expr& call, int slot) { return FindArgument(call, slot, false); }

const Expr& RootOf(const Expr& expr) { return IsPart(expr) ? RootOf(*expr.operands[0]) : expr; }

const Expr* NamedOwnerOf(const Expr& expr) {
  const bool is_field = expr.kind == ExprKind::kAttribute && expr.field >= 0;
  return is_field && expr.operands[0]->symbol != nullptr ? expr.operands[0] : nullptr;
}

const Expr* AssignedName(const Stmt& stmt) {
  const bool is_plain =
      stmt.kind == StmtKind::kAssign && stmt.value != nullptr && stmt.targets.size() == 1;
  return is_plain && stmt.targets[0]->kind == ExprKind::kName ? stmt.targets[0] : nullptr;
}

void ForEachPlace(const Expr& target, absl::FunctionRef<void(const Expr&)> visit) {
  if (!IsDisplay(target)) return visit(target);
  for (const Expr* part : target.operands) ForEachPlace(*part, visit);
}

void ForEachBoundName(const Expr& target, absl::FunctionRef<void(const Expr&)> visit) {
  ForEachPlace(target, [visit](const Expr& place) {
    if (place.kind == ExprKind::kName) visit(place);
  });
}

void ForEachExpr(const Stmt& stmt, absl::FunctionRef<void(Expr&)> visit) {
  if (stmt.kind == StmtKind::kGlobal) return;
  if (stmt.value != nullptr) visit(*stmt.value);
  if (stmt.message != nullptr) visit(*stmt.message);
  for (Expr* target : stmt.targets) visit(*target);
  if (stmt.kind != StmtKind::kIf) return;
  for (const Branch& branch : stmt.branches) visit(*branch.test);
}

void ForEachBlock(const Stmt& stmt, absl::FunctionRef<void(const Block&)> visit) {
  visit(stmt.body);
  for (const Branch& branch : stmt.branches) visit(branch.body);
  visit(stmt.otherwise);
  visit(stmt.finally);
}

void VisitAll(Expr& expr, absl::FunctionRef<void(Expr&)> visit) {
  visit(expr);
  for (Expr* operand : expr.operands) VisitAll(*operand, visit);
}

void VisitAll(const Block& block, absl::FunctionRef<void(Stmt&)> visit) {
  for (Stmt* stmt : block) {
    visit(*stmt);
    ForEachBlock(*stmt, [&](const Block& inner) { VisitAll(inner, visit); });
  }
}

void VisitAllExprs(const Stmt& stmt, absl::FunctionRef<void(Expr&)> visit) {
  ForEachExpr(stmt, [&](Expr& expr) { VisitAll(expr, visit); });
  ForEachBlock(stmt, [&](const Block& block) {
    for (const Stmt* inner : block) VisitAllExprs(*inner, visit);
  });
}

bool IsWhileTrue(const Stmt& stmt) {
  return stmt.kind == StmtKind::kWhile && stmt.value->kind == ExprKind::kNumber &&
         stmt.value->number != 0;
}

bool CanGoPast(const Stmt& stmt) {
  const auto some_branch_can = [&] {
    return std::ranges::any_of(stmt.branches,
                               [](const Branch& branch) { return CanComplete(branch.body); });
  };
  switch (stmt.kind) {
    case StmtKind::kBreak:
    case StmtKind::kContinue:
    case StmtKind::kReturn:
    case StmtKind::kRaise:
      return false;
    case StmtKind::kAssert:
      return stmt.value->kind != ExprKind::kNumber || stmt.value->number != 0;
    case StmtKind::kWhile:
    case StmtKind::kFor:
      return stmt.has_break || (!IsWhileTrue(stmt) && CanComplete(stmt.otherwise));
    default:
      return CanComplete(stmt.finally) &&
             ((CanComplete(stmt.body) && CanComplete(stmt.otherwise)) || some_branch_can());
  }
}

bool CanComplete(const Block& block) {
  return std::ranges::all_of(block, [](const Stmt* stmt) { return CanGoPast(*stmt); });
}

}  // namespace manyrun::language
