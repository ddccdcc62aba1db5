#include "engine/language/syntax/annotation_parser.h"

#include <algorithm>

#include "engine/language/syntax/expression_parser.h"

namespace manyrun::language {
namespace {

Expr* ParseType(TokenCursor& cursor, SyntaxTree& tree, int depth);

Expr* Unquote(const Expr& string, TokenCursor& cursor, SyntaxTree& tree, int depth) {
  SourceSpan start = string.span;
  ++start.column;
  TokenCursor inner(TokenizeExpression(string.format->pieces[0], start, cursor.reporter()),
                    cursor.reporter());
  Expr* type = ParseType(inner, tree, depth);
  if (!inner.At(TokenKind::kEnd)) inner.FailExpecting("the end of the type");
  if (inner.failed()) cursor.Abandon();
  return type;
}

Expr* AsType(Expr* expr, TokenCursor& cursor, SyntaxTree& tree, int depth) {
  if (cursor.failed()) return expr;
  if (IsPlainString(*expr)) return Unquote(*expr, cursor, tree, depth);
  if (expr->kind == ExprKind::kIndex) {
    const Expr& index = *expr->operands[1];
    if (expr->operands[0]->name == "Literal") return expr;
    if (expr->operands[0]->name == "Annotated" && IsDisplay(index) && !index.operands.empty()) {
      return AsType(index.operands[0], cursor, tree, depth + 1);
    }
  } else if (!expr->operators.empty() && expr->operators[0].op == Operator::kBitOr) {
    expr->kind = ExprKind::kOr;
    expr->operators.clear();
  } else if (!IsDisplay(*expr)) {
    return expr;
  }
  for (Expr*& operand : expr->operands) {
    operand = AsType(operand, cursor, tree, depth + 1);
    expr->depth = std::max(expr->depth, operand->depth + 1);
  }
  return expr;
}

Expr* ParseType(TokenCursor& cursor, SyntaxTree& tree, int depth) {
  return AsType(ExpressionParser(cursor, tree, depth).TypeExpression(), cursor, tree, depth + 1);
}

}  // namespace

Expr* ParseAnnotation(TokenCursor& cursor, SyntaxTree& tree) { return ParseType(cursor, tree, 0); }

}  // namespace manyrun::language
