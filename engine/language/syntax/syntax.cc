#include "engine/language/syntax/syntax.h"

#include <algorithm>
#include <utility>

namespace manyrun::language {

std::string_view Spelling(Operator op) {
  constexpr std::string_view kSpellings[] = {
      "+", "-",  "*", "/",  "//", "%",  "**", "&",      "|",  "^",
      "<", "<=", ">", ">=", "==", "!=", "is", "is not", "in", "not in"};
  return kSpellings[static_cast<int>(op)];
}

Symbol* SyntaxTree::AddSymbol(Symbol symbol) {
  symbol.index = static_cast<int>(symbols.size());
  return &symbols.emplace_back(std::move(symbol));
}

Class& SyntaxTree::AddClass(Class::Kind kind, std::string name, SourceSpan span) {
  const auto index = static_cast<int>(classes.size());
  return classes.emplace_back(
      Class{.kind = kind, .name = std::move(name), .span = span, .index = index});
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

Expr* SyntaxTree::NewName(Symbol& symbol, SourceSpan span) {
  Expr* expr = NewName(symbol.name, span);
  expr->symbol = &symbol;
  return expr;
}

Expr* SyntaxTree::NewNumber(double number, SourceSpan span) {
  Expr* const expr = NewExpr(ExprKind::kNumber, span);
  expr->number = number;
  return expr;
}

Expr* SyntaxTree::NewString(std::string text, SourceSpan span) {
  Expr* const expr = NewExpr(ExprKind::kString, span);
  expr->format = &formats.emplace_back(Format{.pieces = {std::move(text)}});
  return expr;
}

Expr* SyntaxTree::NewAttribute(Expr* owner, std::string name, SourceSpan span) {
  Expr* const expr = NewExpr(ExprKind::kAttribute, span, {owner});
  expr->name = std::move(name);
  expr->name_span = span;
  return expr;
}

Expr* SyntaxTree::NewCall(Expr* callee, std::vector<Expr*> arguments, SourceSpan span) {
  arguments.insert(arguments.begin(), callee);
  return NewExpr(ExprKind::kCall, span, std::move(arguments));
}

Stmt* SyntaxTree::NewStmt(StmtKind kind, SourceSpan span) {
  Stmt& stmt = statements.emplace_back();
  stmt.kind = kind;
  stmt.span = span;
  return &stmt;
}

Stmt* SyntaxTree::NewAssignment(Expr* target, Expr* value) {
  Stmt* const stmt = NewStmt(StmtKind::kAssign, target->span);
  stmt->targets = {target};
  stmt->value = value;
  return stmt;
}

void Become(Expr& expr, const Expr& replacement) {
  Expr copy = replacement;  // The replacement may lie within the expression.
  copy.span = expr.span;
  copy.keyword = expr.keyword;
  copy.slot = expr.slot;
  copy.item_type = expr.item_type;
  copy.advance = expr.advance;
  copy.is_required |= expr.is_required;
  expr = std::move(copy);
}

bool CallsBuiltin(const Expr& expr, std::string_view name) {
  if (expr.kind != ExprKind::kCall) return false;
  const Expr& callee = *expr.operands[0];
  return callee.kind == ExprKind::kName && callee.symbol == nullptr && callee.name == name;
}

void ForEachCallee(const Expr& expr, absl::FunctionRef<void(Definition&)> visit) {
  for (const Target& target : expr.targets) {
    const bool is_called = target.is_forwarder || !IsProcessStart(expr);
    if (is_called && target.function != nullptr) visit(*target.function);
  }
}

std::span<Expr* const> PositionalArguments(const Expr& call) {
  const auto has_keyword = [](const Expr* argument) { return argument->keyword != nullptr; };
  return {call.operands.begin() + 1, std::ranges::find_if(call.operands, has_keyword)};
}

const Expr& RootOf(const Expr& expr) { return IsPart(expr) ? RootOf(*expr.operands[0]) : expr; }

void ForEachPlace(const Expr& target, absl::FunctionRef<void(const Expr&)> visit) {
  if (!IsDisplay(target) && target.kind != ExprKind::kStarred) return visit(target);
  for (const Expr* part : target.operands) ForEachPlace(*part, visit);
}

void ForEachBoundName(const Expr& target, absl::FunctionRef<void(const Expr&)> visit) {
  ForEachPlace(target, [visit](const Expr& place) {
    if (place.kind == ExprKind::kName) visit(place);
  });
}

void ForEachExpr(const Stmt& stmt, absl::FunctionRef<void(Expr&)> visit) {
  if (stmt.kind == StmtKind::kGlobal || stmt.kind == StmtKind::kNonlocal) return;
  if (stmt.update.helper != nullptr) visit(*stmt.update.helper);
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

void ForEachChild(const Expr& expr, absl::FunctionRef<void(Expr&)> visit) {
  for (Expr* operand : expr.operands) visit(*operand);
  for (const ChainOperator& step : expr.operators) {
    if (step.helper != nullptr) visit(*step.helper);
  }
  if (expr.helper != nullptr) visit(*expr.helper);
  if (expr.setter != nullptr) visit(*expr.setter);
  if (expr.advance != nullptr) visit(*expr.advance);
}

void VisitAll(Expr& expr, absl::FunctionRef<void(Expr&)> visit) {
  visit(expr);
  ForEachChild(expr, [visit](Expr& child) { VisitAll(child, visit); });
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
